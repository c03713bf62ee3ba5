name: reply-cut-in-body
about: Core banking posts the transfer, and the connection ends inside the reply, in its body.
labels: [cut]
steps:
  - fault: {link: core, at: reply, do: cut, bytes: -5}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
