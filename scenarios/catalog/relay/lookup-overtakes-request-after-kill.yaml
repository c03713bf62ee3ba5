name: lookup-overtakes-request-after-kill
about: A key is looked up before its request has come, the relay is killed, and the request then arrives.
labels: [lookup, restart]
steps:
  - fault: {link: channel, at: request, do: reset}
  - send: {as: rent}
  - lookup: {of: rent, as: asked}
  - restart: target
  - resend: {of: rent, as: arrives}
  - lookup: {of: rent, as: later}
expect:
  asked: {outcome: [failed, unknown], code: [E904, E901], postings: [0, 1]}
  later: {outcome: [failed, posted], code: [E904, 0000]}
