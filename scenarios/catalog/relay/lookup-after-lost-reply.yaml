name: lookup-after-lost-reply
about: The reply is lost, and a lookup learns that the transfer was posted.
labels: [lookup, lost-reply]
steps:
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent}
  - lookup: {of: rent, as: asked}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
  asked: {outcome: posted, code: 0000, calls: 1, postings: 1}
