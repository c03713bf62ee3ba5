name: redis-refused
about: Redis goes away for a time, just as a page arrives.
kind: ingest
labels: [redis, refused]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: redis, at: page, do: refuse}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - wait: read
