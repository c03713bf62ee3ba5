name: latency-within-timeout
about: Request and reply are both delayed, well inside the relay's read timeout.
labels: [latency]
steps:
  - fault: {link: core, at: request, do: latency, for: read/5}
  - fault: {link: core, at: reply, do: latency, for: read/5}
  - send: {as: rent}
expect:
  rent: {outcome: posted, code: 0000, calls: 1, postings: 1}
