name: lookup-overtakes-call
about: The request is held on its way to core banking, looked up, and only then delivered.
labels: [lookup, stall]
steps:
  - fault: {link: core, at: request, do: stall}
  - send: {as: rent}
  - lookup: {of: rent, as: asked}
  - heal: core
  - await: {core: rent}
  - lookup: {of: rent, as: later}
expect:
  asked: {outcome: [failed, unknown], code: [E904, E901], postings: [0, 1]}
  later: {outcome: [failed, posted], code: [E904, 0000]}
