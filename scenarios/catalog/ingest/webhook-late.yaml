name: webhook-late
about: A webhook is held up until after the next one.
kind: ingest
labels: [webhooks, latency]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: webhook, at: request, do: latency, for: read}
  - update: {add: [{as: lunch, amount: 10.00}]}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - wait: read
