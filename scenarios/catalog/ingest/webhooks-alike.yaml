name: webhooks-alike
about: Two updates in a row have webhooks with the same body.
kind: ingest
labels: [webhooks]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - update: {add: [{as: lunch, amount: 10.00}]}
