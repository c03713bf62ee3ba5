name: channel-leaves
about: The channel's connection is reset while core banking works on its transfer.
labels: [channel]
steps:
  - fault: {link: channel, at: received, do: reset}
  - send: {as: rent}
expect:
  rent: {calls: 1, postings: [0, 1]}
