name: key-reused-with-other-currency
about: One key is used again with another currency.
labels: [resend, keys]
needs: [resend]
steps:
  - send: {as: rent}
  - send: {as: changed, like: rent, key_of: rent, currency: USD}
expect:
  rent: {outcome: posted, code: 0000, calls: 1, postings: 1}
  changed: {outcome: failed, code: E103, calls: 0, postings: 0}
