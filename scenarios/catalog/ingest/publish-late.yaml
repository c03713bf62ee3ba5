name: publish-late
about: The broker's acknowledgement takes longer than the pipeline waits.
kind: ingest
labels: [kafka, latency]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: kafka, at: published, do: latency, for: 1.5*read}
  - update: {add: [{as: sofa, amount: 25000.00}]}
  - wait: 1.5*read
