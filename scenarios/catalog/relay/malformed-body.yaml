name: malformed-body
about: Five messages have a broken body, each in another way.
labels: [codes, malformed]
steps:
  - send: {as: bad-amount, flaw: amount}
  - send: {as: bad-negative, flaw: negative}
  - send: {as: bad-utf8, flaw: utf8}
  - send: {as: bad-short-body, flaw: short_body}
  - send: {as: bad-long-body, flaw: long_body}
expect:
  bad-amount: {outcome: not_sent, code: E102, calls: 0}
  bad-negative: {outcome: not_sent, code: E102, calls: 0}
  bad-utf8: {outcome: not_sent, code: E102, calls: 0}
  bad-short-body: {outcome: not_sent, code: E102, calls: 0}
  bad-long-body: {outcome: not_sent, code: E102, calls: 0}
