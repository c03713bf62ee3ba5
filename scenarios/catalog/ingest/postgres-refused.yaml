name: postgres-refused
about: PostgreSQL goes away for a time, just as a page arrives, and again before a webhook does.
kind: ingest
labels: [postgres, refused]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: postgres, at: page, do: refuse}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - wait: read
  - settle: true
  - fault: {link: postgres, at: now, do: refuse}
  - update: {add: [{as: lunch, amount: 10.00}]}
  - wait: read
