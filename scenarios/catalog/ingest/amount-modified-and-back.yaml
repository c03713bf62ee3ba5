name: amount-modified-and-back
about: A posted amount changes, and then changes back.
kind: ingest
labels: [changes]
steps:
  - update: {add: [{as: lunch, amount: 10.00}]}
  - update: {modify: {lunch: 12.00}}
  - update: {modify: {lunch: 10.00}}
