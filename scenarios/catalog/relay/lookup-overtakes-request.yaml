name: lookup-overtakes-request
about: The request is held on its way to the relay, looked up, and only then delivered.
labels: [lookup, stall]
steps:
  - fault: {link: channel, at: request, do: stall}
  - send: {as: rent, background: true}
  - await: fired
  - lookup: {of: rent, as: asked}
  - heal: channel
  - await: {answer: rent}
  - lookup: {of: rent, as: later}
expect:
  asked: {outcome: [failed, unknown], code: [E904, E901], postings: [0, 1]}
  later: {outcome: [failed, posted], code: [E904, 0000]}
