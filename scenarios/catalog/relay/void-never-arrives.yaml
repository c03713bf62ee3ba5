name: void-never-arrives
about: The request is held on its way to core banking. Every void is lost, and then the request is delivered.
labels: [lookup, stall]
steps:
  - fault: {link: core, at: request, do: stall}
  - fault: {link: core, at: request, of: void, do: reset, times: always, optional: true}
  - send: {as: rent}
  - lookup: {of: rent, as: asked}
  - heal: core
  - await: {core: rent}
expect:
  asked: {outcome: unknown, code: E901, calls: 1, postings: 1}
