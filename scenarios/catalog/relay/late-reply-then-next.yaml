name: late-reply-then-next
about: A reply arrives after the relay has given up on it, and another transfer follows.
labels: [timeout, latency]
steps:
  - send: {as: warmup}
  - fault: {link: core, at: committed, do: stall}
  - send: {as: rent}
  - heal: core
  - send: {as: next}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
  next: {outcome: posted, code: 0000, calls: 1, postings: 1}
