name: lookup-gets-500
about: The reply is lost, and core banking answers every lookup with 500.
labels: [lookup, status]
steps:
  - fault: {link: core, at: received, of: lookup, do: status, status: 500, times: always}
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent}
  - lookup: {of: rent, as: asked}
expect:
  asked: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
