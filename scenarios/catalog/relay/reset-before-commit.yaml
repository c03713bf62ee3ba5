name: reset-before-commit
about: The connection is reset once core banking has read the request, which it then posts.
labels: [lost-reply]
steps:
  - fault: {link: core, at: received, do: reset}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
