name: lookup-of-unseen-key
about: The channel asks about a key that the relay has never seen.
labels: [lookup, codes]
steps:
  - lookup: {as: asked}
expect:
  asked: {outcome: failed, code: E904, postings: 0}
