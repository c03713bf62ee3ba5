name: channel-cut-in-request
about: The channel's connection ends inside a request. Half a message must move no money.
labels: [channel]
steps:
  - fault: {link: channel, at: request, do: cut, bytes: -5}
  - send: {as: rent}
expect:
  rent: {calls: 0, postings: 0}
