name: late-commit
about: Core banking takes twice the relay's read timeout, and posts after the relay has given up.
labels: [timeout]
steps:
  - fault: {link: core, at: received, do: slow, for: 2*read}
  - send: {as: rent}
  - await: {core: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
