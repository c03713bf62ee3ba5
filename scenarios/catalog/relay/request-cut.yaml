name: request-cut
about: The connection ends inside the request, so core banking never has the whole of it.
labels: [lost-request]
steps:
  - fault: {link: core, at: request, do: cut, bytes: 20}
  - send: {as: rent}
expect:
  rent: {calls: [0, 1], postings: [0, 1]}
