name: kill-while-core-is-down
about: The relay is killed just after core banking has posted, and restarts while core banking is down.
labels: [restart, resend, not-sent]
needs: [resend]
steps:
  - fault: {link: core, at: committed, do: refuse}
  - fault: {link: core, at: committed, do: kill}
  - send: {as: rent}
  - restart: target
  - resend: {of: rent, as: again}
expect:
  again: {outcome: unknown, code: E901, calls: 1, postings: 1}
