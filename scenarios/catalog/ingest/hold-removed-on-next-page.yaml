name: hold-removed-on-next-page
about: A hold posts, and its removal comes on the page after the posting.
kind: ingest
labels: [holds, pages]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}], page_size: 1}
expect:
  hold: {rows: 0}
  stay: {rows: 1}
