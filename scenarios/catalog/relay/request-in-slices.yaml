name: request-in-slices
about: Requests reach the relay a few bytes at a time, cut up by the channel and by the network.
labels: [slices]
steps:
  - send: {as: by-channel, slice: 3, memo: 월세입금, fill: true}
  - fault: {link: channel, at: request, do: slice, bytes: 40, for: 20ms}
  - send: {as: by-network}
expect:
  by-channel: {outcome: posted, code: 0000, calls: 1, postings: 1}
  by-network: {outcome: posted, code: 0000, calls: 1, postings: 1}
