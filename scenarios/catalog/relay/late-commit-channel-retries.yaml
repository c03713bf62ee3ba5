name: late-commit-channel-retries
about: Core banking posts late, and the channel sends again if it is told that no money moved.
labels: [timeout, channel]
steps:
  - fault: {link: core, at: received, do: slow, for: 1.5*read}
  - send: {as: rent, retry: {on: [failed, not_sent], with: new_key}}
  - await: {core: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
