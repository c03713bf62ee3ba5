name: amount-modified
about: A tip turns a posted 10.00 into 12.00.
kind: ingest
labels: [changes]
steps:
  - update: {add: [{as: lunch, amount: 10.00}]}
  - update: {modify: {lunch: 12.00}}
