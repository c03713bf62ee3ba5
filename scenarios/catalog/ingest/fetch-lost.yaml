name: fetch-lost
about: The connection is reset as a consumer is handed the events.
kind: ingest
labels: [kafka, reset]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: kafka, at: fetched, do: reset}
  - update: {add: [{as: sofa, amount: 25000.00}]}
