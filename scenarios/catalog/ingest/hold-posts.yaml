name: hold-posts
about: A hotel hold of 320.00 posts as a new transaction of 345.82.
kind: ingest
labels: [holds]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
expect:
  hold: {rows: 0}
  stay: {rows: 1}
