name: lookup-refused
about: The reply is lost and core banking goes down, so the lookup's own call is refused.
labels: [lookup, not-sent]
steps:
  - fault: {link: core, at: committed, do: refuse}
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent}
  - lookup: {of: rent, as: asked}
expect:
  asked: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
