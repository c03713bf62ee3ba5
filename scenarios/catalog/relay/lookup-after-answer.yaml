name: lookup-after-answer
about: The channel looks up a posted transfer and a rejected one.
labels: [lookup]
steps:
  - send: {as: rent}
  - send: {as: rejected, account: empty}
  - lookup: {of: rent, as: asked}
  - lookup: {of: rejected, as: asked-rejected}
expect:
  asked: {outcome: posted, code: 0000, calls: 1, postings: 1}
  asked-rejected: {outcome: failed, code: B201, calls: 1, postings: 0}
