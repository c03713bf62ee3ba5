name: resend-after-core-error-loses-reply
about: A transfer gets a 500. Its resend is posted and that reply is lost, and the channel sends once more.
labels: [resend, lost-reply]
needs: [resend]
steps:
  - fault: {link: core, at: received, do: status, status: 500, times: always}
  - send: {as: rent}
  - heal: core
  - fault: {link: core, at: committed, do: reset, optional: true}
  - resend: {of: rent, as: again}
  - resend: {of: rent, as: last}
expect:
  again: {outcome: [unknown, posted], code: [E901, 0000]}
  last: {outcome: [unknown, posted], code: [E901, 0000], postings: [0, 1]}
