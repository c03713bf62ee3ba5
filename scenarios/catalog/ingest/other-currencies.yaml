name: other-currencies
about: Yen have no decimals, and Kuwaiti dinars have three.
kind: ingest
labels: [amounts]
steps:
  - update:
      add:
        - {as: ramen, amount: 1200, currency: JPY}
        - {as: taxi, amount: 1.005, currency: KWD}
