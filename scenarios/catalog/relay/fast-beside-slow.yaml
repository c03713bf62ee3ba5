name: fast-beside-slow
about: A transfer is sent while another waits for core banking, and must not wait with it.
labels: [concurrency]
steps:
  - fault: {link: core, at: committed, do: stall}
  - send: {as: slow, background: true}
  - await: fired
  - send: {as: fast}
  - heal: core
expect:
  fast: {outcome: posted, code: 0000, calls: 1, postings: 1, before: slow}
  slow: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
