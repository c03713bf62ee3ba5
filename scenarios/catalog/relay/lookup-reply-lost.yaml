name: lookup-reply-lost
about: The reply to a transfer is lost, and so is the reply to every lookup.
labels: [lookup, lost-reply]
steps:
  - fault: {link: core, at: reply, of: lookup, do: reset, times: always}
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent}
  - lookup: {of: rent, as: asked}
expect:
  asked: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
