name: commit-late
about: A commit reaches PostgreSQL after the pipeline has stopped waiting for it.
kind: ingest
labels: [postgres, latency]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: postgres, at: commit, do: latency, for: 1.5*read}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - wait: 1.5*read
