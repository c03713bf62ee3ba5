name: hold-arrives-after-posting
about: The posting is the first that the pipeline hears. Its hold comes later.
kind: ingest
labels: [holds, resend]
needs: [replay]
steps:
  - update:
      add:
        - {as: hold, amount: 320.00, merchant: Harbour Hotel, pending: true}
        - {as: stay, amount: 345.82, merchant: Harbour Hotel, replaces: hold}
  - update: {resend: [hold]}
expect:
  hold: {rows: 0}
  stay: {rows: 1}
