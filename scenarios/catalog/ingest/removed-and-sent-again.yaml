name: removed-and-sent-again
about: A purchase is removed, and the provider then sends it once more.
kind: ingest
labels: [resend]
needs: [replay]
steps:
  - update: {add: [{as: lunch, amount: 10.00}]}
  - update: {remove: [lunch]}
  - update: {resend: [lunch]}
expect:
  lunch: {rows: 0}
