name: hold-vanishes
about: A hold is removed, and nothing takes its place.
kind: ingest
labels: [holds]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - update: {remove: [hold]}
expect:
  hold: {rows: 0}
