name: reply-lost-by-close-reused
about: Core banking posts the transfer, then the connection is closed before the reply. The connection has carried a call before.
labels: [lost-reply]
steps:
  - send: {as: warmup}
  - fault: {link: core, at: committed, do: close, on: reused}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
