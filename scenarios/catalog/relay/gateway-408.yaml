name: gateway-408
about: Core banking posts the transfer, and a gateway answers 408.
labels: [status]
steps:
  - fault: {link: core, at: committed, do: status, status: 408}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
