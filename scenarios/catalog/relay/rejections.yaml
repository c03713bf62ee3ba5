name: rejections
about: Core banking turns down four transfers, each for another reason.
labels: [codes]
steps:
  - send: {as: no-funds, account: empty}
  - send: {as: no-account, account: missing}
  - send: {as: over-limit, account: limited}
  - send: {as: frozen, account: frozen}
expect:
  no-funds: {outcome: failed, code: B201, calls: 1, postings: 0}
  no-account: {outcome: failed, code: B202, calls: 1, postings: 0}
  over-limit: {outcome: failed, code: B203, calls: 1, postings: 0}
  frozen: {outcome: failed, code: B299, calls: 1, postings: 0}
