name: equal-details
about: Two presses of the button with equal details are two transfers.
labels: [healthy, keys]
steps:
  - send: {as: first}
  - send: {as: second, like: first}
expect:
  first: {outcome: posted, code: 0000, calls: 1, postings: 1}
  second: {outcome: posted, code: 0000, calls: 1, postings: 1}
