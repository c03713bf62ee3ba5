name: lookup-after-refusal
about: The channel looks up a transfer that was not sent, then sends it again under the same key.
labels: [lookup, resend, not-sent]
needs: [resend]
steps:
  - fault: {link: core, at: connecting, do: refuse}
  - send: {as: rent, past_pool: true}
  - heal: core
  - lookup: {of: rent, as: asked}
  - resend: {of: rent, as: again}
expect:
  asked: {outcome: [not_sent, failed, unknown], code: [E902, E904, E901]}
  again: {outcome: [posted, failed, unknown], code: [0000, E904, E901], postings: [0, 1]}
