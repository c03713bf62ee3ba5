name: healthy-sync
about: Two users' purchases arrive, one of them in several pages. Nothing fails.
kind: ingest
labels: [healthy]
steps:
  - update: {add: [{as: lunch, amount: 10.00}]}
  - update: {item: bob, purchases: 520}
expect:
  lunch: {rows: 1}
