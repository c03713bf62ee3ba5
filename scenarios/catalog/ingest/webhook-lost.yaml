name: webhook-lost
about: An update's webhook is never sent, so only polling can find it.
kind: ingest
labels: [webhooks]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - update: {add: [{as: lunch, amount: 10.00}], webhooks: 0}
