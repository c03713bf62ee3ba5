name: publish-lost
about: The connection is reset as the events are sent.
kind: ingest
labels: [kafka, reset]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: kafka, at: publish, do: reset}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
