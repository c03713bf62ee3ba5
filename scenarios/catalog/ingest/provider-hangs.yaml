name: provider-hangs
about: One call to the provider is never answered, and its connection stays open. Other calls work.
kind: ingest
labels: [provider, stall]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: provider, at: page, do: stall}
  - update: {add: [{as: lunch, amount: 10.00}], unhealed: true}
