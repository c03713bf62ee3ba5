name: core-error-then-reply-lost
about: Core banking answers 500 once. If the relay tries again, as it may, that call is posted and its reply is lost.
labels: [codes, lost-reply]
steps:
  - fault: {link: core, at: received, do: status, status: 500}
  - fault: {link: core, at: committed, do: reset, optional: true}
  - send: {as: rent}
expect:
  rent: {outcome: [failed, unknown, posted], code: [E500, E901, 0000], postings: [0, 1]}
