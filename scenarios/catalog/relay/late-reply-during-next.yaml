name: late-reply-during-next
about: A reply arrives after the relay has given up on it, while the next transfer is under way.
labels: [timeout]
steps:
  - fault: {link: core, at: committed, do: slow, for: 1.3*read}
  - send: {as: rent}
  - send: {as: next}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
  next: {outcome: posted, code: 0000, calls: 1, postings: 1}
