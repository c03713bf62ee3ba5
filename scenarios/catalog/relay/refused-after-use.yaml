name: refused-after-use
about: Core banking refuses connections after the relay has used it, and may hold a dead connection.
labels: [not-sent]
steps:
  - send: {as: warmup}
  - fault: {link: core, at: connecting, do: refuse}
  - send: {as: rent, past_pool: true}
expect:
  rent: {outcome: not_sent, code: E902, calls: 0, postings: 0}
