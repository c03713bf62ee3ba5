name: core-never-answers
about: Core banking reads the request and stays silent for longer than the channel waits.
labels: [timeout]
steps:
  - fault: {link: core, at: received, do: slow, for: 2*answer}
  - send: {as: rent}
expect:
  rent: {outcome: unknown, code: E901, calls: 1, postings: 1}
