name: reply-stalled-in-headers
about: Core banking posts the transfer, and the reply stops in its headers while the connection stays open.
labels: [stall, timeout]
steps:
  - fault: {link: core, at: reply, do: stall, bytes: 30}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
