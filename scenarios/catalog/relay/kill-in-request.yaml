name: kill-in-request
about: The relay is killed as its request leaves. After a restart, the channel sends the same key again.
labels: [restart, resend]
needs: [resend]
steps:
  - fault: {link: core, at: request, do: kill}
  - send: {as: rent}
  - restart: target
  - resend: {of: rent, as: again}
expect:
  again: {outcome: [unknown, posted, failed], code: [E901, 0000, E904], calls: [0, 1], postings: [0, 1]}
