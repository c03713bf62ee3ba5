name: one-connection
about: One channel connection carries three requests in turn, and each gets its own reply.
labels: [healthy]
steps:
  - send: {as: first, same_connection: true}
  - send: {as: rejected, same_connection: true, account: empty}
  - send: {as: third, same_connection: true}
expect:
  first: {outcome: posted, code: 0000, calls: 1, postings: 1}
  rejected: {outcome: failed, code: B201, calls: 1, postings: 0}
  third: {outcome: posted, code: 0000, calls: 1, postings: 1}
