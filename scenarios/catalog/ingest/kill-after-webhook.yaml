name: kill-after-webhook
about: The pipeline has accepted a webhook, and is killed while it waits for the page.
kind: ingest
labels: [webhooks, restart]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: provider, at: page, do: stall}
  - update: {add: [{as: lunch, amount: 10.00}]}
  - wait: read/2
  - restart: target
