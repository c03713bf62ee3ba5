name: hold-removed-on-page-before
about: A hold posts, and its removal comes on the page before the posting. Then a removal and a change that nothing else implies come on early pages.
kind: ingest
labels: [holds, pages]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}], page_size: 1, removals_first: true}
  - update: {add: [{as: deposit, amount: 80.00, pending: true}, {as: lunch, amount: 10.00}, {as: taxi, amount: 21.00}]}
  - update: {remove: [deposit], modify: {lunch: 12.00, taxi: 24.00}, page_size: 1, removals_first: true}
expect:
  hold: {rows: 0}
  stay: {rows: 1}
  deposit: {rows: 0}
