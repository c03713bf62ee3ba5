name: resend-after-unknown
about: The reply is lost, and the channel sends again under the same key.
labels: [resend, lost-reply]
needs: [resend]
steps:
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent}
  - resend: {of: rent, as: again}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
  again: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
