name: malformed-length
about: The length of a frame is not four digits.
labels: [codes, malformed]
steps:
  - send: {as: bad-length, flaw: length}
expect:
  bad-length: {outcome: not_sent, code: E102, calls: 0}
