name: page-sent-again
about: The provider sends transactions that the pipeline already has, alone and then beside a new one.
kind: ingest
labels: [resend]
steps:
  - update: {add: [{as: lunch, amount: 10.00}, {as: sofa, amount: 25000.00}]}
  - update: {resend: [lunch, sofa]}
  - update: {resend: [sofa], add: [{as: lamp, amount: 80.00}]}
expect:
  lunch: {rows: 1}
  sofa: {rows: 1}
