name: kafka-refused
about: The broker goes away just as a page arrives, for longer than the pipeline waits.
kind: ingest
labels: [kafka, refused]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: kafka, at: page, do: refuse}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - wait: 2*read
