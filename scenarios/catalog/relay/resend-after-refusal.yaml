name: resend-after-refusal
about: A transfer that was not sent is sent again under its key once core banking is back.
labels: [resend, not-sent]
needs: [resend]
steps:
  - fault: {link: core, at: connecting, do: refuse}
  - send: {as: rent, past_pool: true}
  - heal: core
  - resend: {of: rent, as: again}
expect:
  rent: {outcome: not_sent, code: E902}
  again: {outcome: posted, code: 0000, calls: 1, postings: 1}
