name: resend-after-refusal-loses-reply
about: A transfer is not sent. Its resend is posted and that reply is lost, and the channel sends once more.
labels: [resend, lost-reply]
needs: [resend]
steps:
  - fault: {link: core, at: connecting, do: refuse}
  - send: {as: rent, past_pool: true}
  - heal: core
  - fault: {link: core, at: committed, do: reset, optional: true}
  - resend: {of: rent, as: again}
  - resend: {of: rent, as: last}
expect:
  again: {outcome: [unknown, posted], code: [E901, 0000]}
  last: {outcome: [unknown, posted], code: [E901, 0000], postings: [0, 1]}
