name: reply-in-slices
about: Core banking's replies reach the relay in small pieces, then over a narrow link.
labels: [slices]
steps:
  - fault: {link: core, at: reply, do: slice, bytes: 16, for: 2ms}
  - send: {as: sliced}
  - fault: {link: core, at: reply, do: bandwidth, rate: 4}
  - send: {as: throttled}
expect:
  sliced: {outcome: posted, code: 0000, calls: 1, postings: 1}
  throttled: {outcome: posted, code: 0000, calls: 1, postings: 1}
