name: key-reused
about: One key is used again with another amount, another payer and another payee.
labels: [resend, keys, codes]
needs: [resend]
steps:
  - send: {as: rent}
  - send: {as: other-amount, like: rent, key_of: rent, amount: 70000}
  - send: {as: other-payer, like: rent, key_of: rent, from: 9001}
  - send: {as: other-payee, like: rent, key_of: rent, to: 9002}
  - resend: {of: rent, as: again}
expect:
  other-amount: {outcome: failed, code: E103, calls: 0, postings: 0}
  other-payer: {outcome: failed, code: E103, calls: 0, postings: 0}
  other-payee: {outcome: failed, code: E103, calls: 0, postings: 0}
  again: {outcome: posted, code: 0000, calls: 1, postings: 1}
