name: provider-late
about: A page comes, but later than the pipeline's read timeout.
kind: ingest
labels: [provider, latency]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: provider, at: page, do: latency, for: 1.5*read}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - wait: 1.5*read
