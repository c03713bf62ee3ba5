name: commit-overtaken
about: One user's commit is held up until another user's, which began later, has gone through.
kind: ingest
labels: [postgres, stall, concurrency]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: postgres, at: commit, do: stall}
  - update: {add: [{as: lunch, amount: 10.00}]}
  - update: {item: bob, add: [{as: dinner, amount: 32.00}], overtake: true}
