name: equal-purchases
about: Three real purchases have the same merchant, amount and date.
kind: ingest
labels: [details]
steps:
  - update:
      add:
        - {as: first, amount: 4.50, merchant: Corner Coffee}
        - {as: second, amount: 4.50, merchant: Corner Coffee}
  - update: {add: [{as: third, amount: 4.50, merchant: Corner Coffee}]}
expect:
  second: {rows: 1}
  third: {rows: 1}
