name: hold-posts-unnamed
about: A hold posts as a transaction that does not name it. Only its removal says that it is over.
kind: ingest
labels: [holds]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel}], remove: [hold]}
expect:
  hold: {rows: 0}
  stay: {rows: 1}
