name: commit-fails-for-good
about: The commit of a hold fails, and the hold vanishes while PostgreSQL is away. No event may be left of it.
kind: ingest
labels: [postgres, refused]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: postgres, at: commit, do: refuse}
  - fault: {link: postgres, at: commit, do: reset}
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - wait: read/2
  - update: {remove: [hold]}
expect:
  hold: {rows: 0}
