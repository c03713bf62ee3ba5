name: webhook-during-sync
about: A webhook comes while the sync for the one before is still waiting for its page.
kind: ingest
labels: [webhooks, concurrency]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: provider, at: page, do: latency, for: read/2}
  - update: {add: [{as: lunch, amount: 10.00}]}
  - update: {add: [{as: dinner, amount: 32.00}]}
  - wait: read/2
