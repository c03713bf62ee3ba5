name: late-request
about: The network delays the request past the relay's read timeout, then delivers it.
labels: [timeout, latency]
steps:
  - fault: {link: core, at: request, do: latency, for: 1.5*read}
  - send: {as: rent}
  - await: {core: rent}
expect:
  rent: {outcome: [unknown, posted, failed], calls: 1, postings: [0, 1]}
