name: budget-crossed-once
about: A large purchase crosses the budget, and two more follow it.
kind: ingest
labels: [alerts]
steps:
  - update: {add: [{as: sofa, amount: 25000.00}]}
  - update: {add: [{as: lamp, amount: 80.00}]}
  - update: {add: [{as: rug, amount: 150.00}]}
