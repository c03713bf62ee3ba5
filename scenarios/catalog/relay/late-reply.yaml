name: late-reply
about: Core banking posts at once, and the network delays its reply past the read timeout.
labels: [timeout, latency]
steps:
  - fault: {link: core, at: committed, do: latency, for: 1.5*read}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
