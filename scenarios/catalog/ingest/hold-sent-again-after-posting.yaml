name: hold-sent-again-after-posting
about: A hold posts, and the provider then sends the hold once more.
kind: ingest
labels: [holds, resend]
needs: [replay]
steps:
  - update: {add: [{as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}]}
  - update: {add: [{as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}]}
  - update: {resend: [hold]}
expect:
  hold: {rows: 0}
  stay: {rows: 1}
