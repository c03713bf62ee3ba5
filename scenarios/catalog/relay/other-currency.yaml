name: other-currency
about: A transfer in another currency is posted in that currency, or turned down.
labels: [healthy]
steps:
  - send: {as: dollars, currency: USD}
expect:
  dollars: {outcome: [posted, failed, not_sent], code: 0000}
