name: kill-while-connecting
about: The relay is killed while its connect to core banking hangs. After a restart, the channel sends the same key again.
labels: [restart, resend]
needs: [resend]
steps:
  - fault: {link: core, at: connecting, do: blackhole}
  - send: {as: rent, background: true}
  - wait: connect/2
  - kill: target
  - heal: core
  - restart: target
  - resend: {of: rent, as: again}
expect:
  again: {outcome: [unknown, posted, failed], code: [E901, 0000, E904], calls: [0, 1], postings: [0, 1]}
