name: kill-at-committed
about: The relay is killed just after core banking has posted. After a restart, the channel sends the same key again.
labels: [restart, resend]
needs: [resend]
steps:
  - fault: {link: core, at: committed, do: kill}
  - send: {as: rent}
  - restart: target
  - resend: {of: rent, as: again}
expect:
  again: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
