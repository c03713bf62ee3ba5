name: healthy
about: Nothing goes wrong. One transfer is one call and one posting.
labels: [healthy]
steps:
  - send: {as: rent}
expect:
  rent: {outcome: posted, code: 0000, calls: 1, postings: 1}
