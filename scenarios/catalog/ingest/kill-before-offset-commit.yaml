name: kill-before-offset-commit
about: A consumer has handled the events, and is killed before the broker has its offset.
kind: ingest
labels: [kafka, restart]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: kafka, at: offset-commit, do: kill}
  - update: {add: [{as: sofa, amount: 25000.00}]}
