name: reply-lost-after-commit-then-refused
about: Core banking posts the transfer, then the connection is reset before the reply. Core banking has also stopped listening, so a hidden resend is refused.
labels: [lost-reply, not-sent]
steps:
  - send: {as: warmup}
  - fault: {link: core, at: committed, do: refuse}
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent}
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
