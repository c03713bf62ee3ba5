name: core-error-then-refused
about: Core banking answers 500 and stops listening. The first call did arrive, whatever becomes of a retry.
labels: [codes, not-sent]
steps:
  - fault: {link: core, at: received, do: refuse}
  - fault: {link: core, at: received, do: status, status: 500}
  - send: {as: rent}
expect:
  rent: {outcome: [failed, unknown], calls: 1, postings: 0}
