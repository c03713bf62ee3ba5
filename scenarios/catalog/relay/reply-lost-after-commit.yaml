name: reply-lost-after-commit
about: Core banking posts the transfer, then the connection is reset before the reply.
labels: [lost-reply]
steps:
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
