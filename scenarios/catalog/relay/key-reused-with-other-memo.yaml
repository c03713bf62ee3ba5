name: key-reused-with-other-memo
about: One key is used again with another memo.
labels: [resend, keys]
needs: [resend]
steps:
  - send: {as: rent}
  - send: {as: changed, like: rent, key_of: rent, memo: other}
expect:
  rent: {outcome: posted, code: 0000, calls: 1, postings: 1}
  changed: {outcome: failed, code: E103, calls: 0, postings: 0}
