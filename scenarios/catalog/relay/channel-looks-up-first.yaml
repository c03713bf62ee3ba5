name: channel-looks-up-first
about: The reply to one transfer and the request of another are lost. The channel asks before it sends again, and each is posted once.
labels: [channel, lookup]
steps:
  - fault: {link: core, at: committed, do: reset}
  - send: {as: reply-lost, retry: {on: [unknown, silence, failed, not_sent], with: lookup}}
  - fault: {link: core, at: request, do: reset}
  - send: {as: request-lost, retry: {on: [unknown, silence, failed, not_sent], with: lookup}}
expect:
  reply-lost: {outcome: posted, code: 0000, calls: 1, postings: 1}
  request-lost: {outcome: posted, code: 0000, calls: 1, postings: 1}
