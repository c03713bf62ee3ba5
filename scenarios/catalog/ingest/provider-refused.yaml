name: provider-refused
about: The provider refuses connections for a time after its webhook.
kind: ingest
labels: [provider, refused]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: provider, at: now, do: refuse}
  - update: {add: [{as: lunch, amount: 10.00}]}
  - wait: read
