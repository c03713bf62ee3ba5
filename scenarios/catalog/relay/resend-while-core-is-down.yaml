name: resend-while-core-is-down
about: The reply is lost and core banking goes down. A resend must not be told "not sent".
labels: [resend, not-sent]
needs: [resend]
steps:
  - fault: {link: core, at: committed, do: refuse}
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent}
  - resend: {of: rent, as: again}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
  again: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
