name: postgres-refused
about: PostgreSQL goes away for a time, just as a page arrives.
kind: ingest
labels: [postgres, refused]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: postgres, at: page, do: refuse}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - wait: read
