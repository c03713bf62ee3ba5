name: request-reset
about: The connection is reset as the request leaves, and core banking sees none of it.
labels: [lost-request]
steps:
  - fault: {link: core, at: request, do: reset}
  - send: {as: rent}
expect:
  rent: {calls: [0, 1], postings: [0, 1]}
