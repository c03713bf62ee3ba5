name: awkward-values
about: Values that break careless conversion reach the ledger as they were sent.
labels: [healthy]
steps:
  - send: {as: smallest, amount: 1}
  - send: {as: short-accounts, from: "00042", to: "0007"}
  - send: {as: quotes, memo: 'a"b\c%s<&>'}
  - send: {as: full-memo, memo: 월세입금, fill: true}
expect:
  smallest: {outcome: posted, code: 0000, calls: 1, postings: 1}
  short-accounts: {outcome: posted, code: 0000, calls: 1, postings: 1}
  quotes: {outcome: posted, code: 0000, calls: 1, postings: 1}
  full-memo: {outcome: posted, code: 0000, calls: 1, postings: 1}
