name: webhooks-at-once
about: One update's webhook reaches two workers, twice each, at the same moment.
kind: ingest
labels: [webhooks, concurrency]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - workers: 2
  - fault: {link: provider, at: page, do: latency, for: read/4, times: always}
  - update: {add: [{as: lunch, amount: 10.00}], purchases: 20, webhooks: 4}
  - wait: read/4
expect:
  lunch: {rows: 1}
