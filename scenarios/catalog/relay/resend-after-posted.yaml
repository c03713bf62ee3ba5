name: resend-after-posted
about: The channel sends a posted transfer again under its key, and gets the recorded answer.
labels: [resend]
needs: [resend]
steps:
  - send: {as: rent}
  - resend: {of: rent, as: again}
expect:
  again: {outcome: posted, code: 0000, calls: 1, postings: 1}
