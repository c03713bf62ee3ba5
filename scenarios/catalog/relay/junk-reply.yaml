name: junk-reply
about: Core banking posts the transfer, and junk arrives in place of its reply.
labels: [status]
steps:
  - fault: {link: core, at: committed, do: junk}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
