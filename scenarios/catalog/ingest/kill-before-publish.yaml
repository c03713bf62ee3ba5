name: kill-before-publish
about: The pipeline is killed as it publishes, and the broker never gets the events.
kind: ingest
labels: [kafka, restart]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: kafka, at: publish, do: kill}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
