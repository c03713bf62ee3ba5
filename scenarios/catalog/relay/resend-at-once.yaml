name: resend-at-once
about: Four copies of one request reach the relay at the same instant, three times over.
labels: [resend, concurrency]
needs: [resend]
steps:
  - fault: {link: channel, at: request, do: stall, times: 4}
  - send: {as: first, background: true}
  - resend: {of: first, background: true}
  - resend: {of: first, background: true}
  - resend: {of: first, background: true}
  - await: fired
  - heal: channel
  - await: {answer: first}
  - fault: {link: channel, at: request, do: stall, times: 4}
  - send: {as: second, background: true}
  - resend: {of: second, background: true}
  - resend: {of: second, background: true}
  - resend: {of: second, background: true}
  - await: fired
  - heal: channel
  - await: {answer: second}
  - fault: {link: channel, at: request, do: stall, times: 4}
  - send: {as: third, background: true}
  - resend: {of: third, background: true}
  - resend: {of: third, background: true}
  - resend: {of: third, background: true}
  - await: fired
  - heal: channel
  - await: {answer: third}
expect:
  first: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
  second: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
  third: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
