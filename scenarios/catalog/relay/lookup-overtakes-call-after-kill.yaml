name: lookup-overtakes-call-after-kill
about: The request is held on its way to core banking, the relay is killed, and the request is looked up and then delivered.
labels: [lookup, restart, stall]
steps:
  - fault: {link: core, at: request, do: stall}
  - send: {as: rent, background: true}
  - await: fired
  - restart: target
  - lookup: {of: rent, as: asked}
  - heal: core
  - await: {core: rent}
  - lookup: {of: rent, as: later}
expect:
  asked: {outcome: [failed, unknown], code: [E904, E901], postings: [0, 1]}
  later: {outcome: [failed, posted], code: [E904, 0000]}
