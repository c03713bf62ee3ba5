name: reply-lost-by-close
about: Core banking posts the transfer, then the connection is closed before the reply.
labels: [lost-reply]
steps:
  - fault: {link: core, at: committed, do: close}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
