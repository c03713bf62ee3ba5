name: kill-then-lookup
about: The relay is killed just after core banking has posted. After a restart, a lookup finds the posting.
labels: [restart, lookup]
steps:
  - fault: {link: core, at: committed, do: kill}
  - send: {as: rent}
  - restart: target
  - lookup: {of: rent, as: asked}
expect:
  asked: {outcome: posted, code: 0000, calls: 1, postings: 1}
