name: provider-errors
about: The provider answers 429 twice in place of a page, and later 500.
kind: ingest
labels: [provider, status]
steps:
  - fault: {link: provider, at: page, do: status, status: 429, times: 2}
  - update: {add: [{as: lunch, amount: 10.00}]}
  - settle: true
  - fault: {link: provider, at: page, do: status, status: 500}
  - update: {add: [{as: coffee, amount: 4.50}]}
