name: redis-late
about: Redis takes longer to answer than the pipeline waits.
kind: ingest
labels: [redis, latency]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: redis, at: reply, do: latency, for: 1.5*read}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - wait: 1.5*read
