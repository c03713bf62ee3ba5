name: lookup-of-unseen-key-core-down
about: The channel asks about an unseen key while core banking is down.
labels: [lookup]
steps:
  - fault: {link: core, at: connecting, do: refuse}
  - lookup: {as: asked}
expect:
  asked: {outcome: [failed, unknown], code: [E904, E901]}
