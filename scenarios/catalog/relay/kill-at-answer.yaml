name: kill-at-answer
about: The relay is killed as its answer leaves. After a restart, the channel sends the same key again.
labels: [restart, resend]
needs: [resend]
steps:
  - fault: {link: channel, at: reply, do: kill}
  - send: {as: rent}
  - restart: target
  - resend: {of: rent, as: again}
expect:
  again: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
