name: kill-after-publish
about: The broker has the events, and the pipeline is killed before it hears so.
kind: ingest
labels: [kafka, restart]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: kafka, at: published, do: kill}
  - update: {add: [{as: sofa, amount: 25000.00}]}
