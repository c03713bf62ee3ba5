name: large-amount
about: An amount that does not fit in 32 bits reaches the ledger whole.
labels: [healthy]
steps:
  - send: {as: house, amount: 5000000123}
expect:
  house: {outcome: posted, code: 0000, calls: 1, postings: 1}
