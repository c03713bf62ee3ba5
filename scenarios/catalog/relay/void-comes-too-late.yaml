name: void-comes-too-late
about: A delayed request reaches core banking after a lookup has begun, and just before its void.
labels: [lookup, latency]
steps:
  - fault: {link: core, at: request, do: latency, for: 1.2*read}
  - fault: {link: core, at: request, of: void, do: latency, for: read/2, optional: true}
  - send: {as: rent}
  - lookup: {of: rent, as: asked}
  - await: {core: rent}
expect:
  asked: {outcome: [posted, unknown, failed], code: [0000, E901, E904], postings: [0, 1]}
