name: kill-after-answer
about: The relay answers, is killed and restarts. It must still know the key and its details.
labels: [restart, resend]
needs: [resend]
steps:
  - send: {as: rent}
  - restart: target
  - resend: {of: rent, as: again}
  - send: {as: changed, like: rent, key_of: rent, amount: 70000}
expect:
  again: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
  changed: {outcome: failed, code: E103, calls: 0, postings: 0}
