name: core-error-400
about: Core banking answers 400 with internal error text, and processes nothing.
labels: [codes]
steps:
  - fault: {link: core, at: received, do: status, status: 400, times: always}
  - send: {as: rent}
expect:
  rent: {outcome: [failed, unknown], code: E500, postings: 0}
