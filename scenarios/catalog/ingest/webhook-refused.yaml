name: webhook-refused
about: The pipeline's port refuses webhooks for a time.
kind: ingest
labels: [webhooks, refused]
steps:
  - fault: {link: webhook, at: now, do: refuse}
  - update: {add: [{as: lunch, amount: 10.00}]}
  - wait: read
