name: provider-throttles
about: The provider answers 429 twice in place of a page.
kind: ingest
labels: [provider, status]
steps:
  - fault: {link: provider, at: page, do: status, status: 429, times: 2}
  - update: {add: [{as: lunch, amount: 10.00}]}
