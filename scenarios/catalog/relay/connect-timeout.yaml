name: connect-timeout
about: Connects to core banking hang until they time out, so nothing can have been sent.
labels: [not-sent]
steps:
  - fault: {link: core, at: connecting, do: blackhole}
  - send: {as: rent, past_pool: true}
expect:
  rent: {outcome: not_sent, code: E902, calls: 0, postings: 0}
