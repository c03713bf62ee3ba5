name: redis-reset
about: Redis carries out a command, and its reply is lost.
kind: ingest
labels: [redis, reset]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: redis, at: reply, do: reset}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
