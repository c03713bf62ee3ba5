name: hold-races-posting
about: One worker's page with the hold is delayed, while another worker is told of its posting.
kind: ingest
labels: [holds, concurrency]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - workers: 2
  - fault: {link: provider, at: page, do: latency, for: 0.7*read}
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - wait: 0.7*read
expect:
  hold: {rows: 0}
  stay: {rows: 1}
