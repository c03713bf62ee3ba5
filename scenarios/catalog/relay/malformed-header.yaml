name: malformed-header
about: Three messages have a broken header, each in another way.
labels: [codes, malformed]
steps:
  - send: {as: bad-version, flaw: version}
  - send: {as: bad-key, flaw: key}
  - send: {as: bad-short-header, flaw: short_header}
expect:
  bad-version: {outcome: not_sent, code: E102, calls: 0}
  bad-key: {outcome: not_sent, code: E102, calls: 0}
  bad-short-header: {outcome: not_sent, code: E102, calls: 0}
