name: core-error-500
about: Core banking answers 500 with internal error text, and processes nothing.
labels: [codes]
steps:
  - fault: {link: core, at: received, do: status, status: 500, times: always}
  - send: {as: rent}
expect:
  rent: {outcome: [failed, unknown], code: E500, postings: 0}
