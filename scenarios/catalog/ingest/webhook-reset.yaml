name: webhook-reset
about: The connection is reset as the webhook is sent.
kind: ingest
labels: [webhooks, reset]
steps:
  - fault: {link: webhook, at: request, do: reset}
  - update: {add: [{as: lunch, amount: 10.00}]}
