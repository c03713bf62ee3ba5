name: awkward-amounts
about: Amounts that a float gets wrong, refunds, and one beyond 32 bits.
kind: ingest
labels: [amounts]
steps:
  - update:
      add:
        - {as: laptop, amount: 575.67}
        - {as: refund, amount: -575.67}
        - {as: stamp, amount: 0.29}
        - {as: parking, amount: 4.35}
        - {as: rebate, amount: -19.99}
        - {as: house, amount: 98765432.10}
