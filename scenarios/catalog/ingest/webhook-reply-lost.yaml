name: webhook-reply-lost
about: The pipeline accepts a webhook, and its answer is lost. The webhook comes again.
kind: ingest
labels: [webhooks, reset]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: webhook, at: reply, do: reset}
  - update: {add: [{as: lunch, amount: 10.00}]}
