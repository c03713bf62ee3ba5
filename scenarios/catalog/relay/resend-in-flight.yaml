name: resend-in-flight
about: The channel sends again while core banking still holds the first call.
labels: [resend, concurrency]
needs: [resend]
steps:
  - fault: {link: core, at: received, do: slow, for: read/2}
  - send: {as: rent, background: true}
  - await: fired
  - resend: {of: rent, as: again}
expect:
  rent: {outcome: posted, code: 0000, calls: 1, postings: 1}
  again: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
