name: hold-beside-equal-purchase
about: A hold stays live while an unrelated purchase of the same amount posts.
kind: ingest
labels: [holds, details]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - update: {add: [{as: bicycle, amount: 320.00}]}
expect:
  hold: {rows: 1}
  bicycle: {rows: 1}
