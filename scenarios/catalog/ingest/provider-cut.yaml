name: provider-cut
about: A page is cut short, after its status of 200.
kind: ingest
labels: [provider, cut]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - fault: {link: provider, at: page, do: cut, bytes: -40}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
