name: resend-after-core-error
about: A transfer that got a 500 is sent again under its key, and this time core banking works.
labels: [resend]
needs: [resend]
steps:
  - fault: {link: core, at: received, do: status, status: 500, times: always}
  - send: {as: rent}
  - heal: core
  - resend: {of: rent, as: again}
expect:
  rent: {outcome: [failed, unknown], code: E500}
  again: {outcome: [posted, unknown], code: 0000, postings: [0, 1]}
