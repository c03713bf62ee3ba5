name: offset-commit-lost
about: A consumer has handled the events, and the commit of its offset is lost.
kind: ingest
labels: [kafka, reset]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: kafka, at: offset-commit, do: reset}
  - update: {add: [{as: sofa, amount: 25000.00}]}
