name: resend-after-rejection
about: The channel sends a rejected transfer again under its key, and gets the recorded answer.
labels: [resend]
needs: [resend]
steps:
  - send: {as: rent, account: empty}
  - resend: {of: rent, as: again}
expect:
  again: {outcome: failed, code: B201, calls: 1, postings: 0}
