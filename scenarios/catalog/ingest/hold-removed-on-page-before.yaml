name: hold-removed-on-page-before
about: A hold posts, and its removal comes on the page before the posting.
kind: ingest
labels: [holds, pages]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}], page_size: 1, removals_first: true}
expect:
  hold: {rows: 0}
  stay: {rows: 1}
