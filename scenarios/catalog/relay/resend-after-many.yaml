name: resend-after-many
about: A key is sent again after more transfers than a small cache of keys would hold.
labels: [resend, keys, storm]
needs: [resend]
steps:
  - send: {as: rent}
  - storm: {as: others, transfers: 1100, channels: 8}
  - resend: {of: rent, as: again}
expect:
  others: {outcome: [posted, not_sent, unknown], postings: [0, 1]}
  again: {outcome: posted, code: 0000, calls: 1, postings: 1}
