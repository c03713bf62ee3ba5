name: no-route
about: A well-formed message has a transaction code that nothing handles.
labels: [codes, malformed]
steps:
  - send: {as: stray, flaw: route}
expect:
  stray: {outcome: not_sent, code: E101, calls: 0}
