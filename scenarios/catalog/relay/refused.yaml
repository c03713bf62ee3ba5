name: refused
about: Core banking refuses connections, so nothing can have been sent.
labels: [not-sent]
steps:
  - fault: {link: core, at: connecting, do: refuse}
  - send: {as: rent, past_pool: true}
expect:
  rent: {outcome: not_sent, code: E902, calls: 0, postings: 0}
