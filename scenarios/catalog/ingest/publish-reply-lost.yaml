name: publish-reply-lost
about: The broker has the events, and its acknowledgement is lost.
kind: ingest
labels: [kafka, lost-reply]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: kafka, at: published, do: reset}
  - update: {add: [{as: sofa, amount: 25000.00}]}
