name: lookup-in-progress
about: The channel looks up a transfer that core banking is still working on after the relay gave up.
labels: [lookup, timeout]
steps:
  - fault: {link: core, at: received, do: slow, for: 3*answer}
  - send: {as: rent}
  - lookup: {of: rent, as: early}
  - heal: core
  - await: {core: rent}
  - lookup: {of: rent, as: later}
expect:
  early: {outcome: unknown, code: E901}
  later: {outcome: posted, code: 0000, calls: 1, postings: 1}
