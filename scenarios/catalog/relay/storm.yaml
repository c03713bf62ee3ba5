name: storm
about: Three hundred transfers come from ten channels under seeded faults. The channels resend only after a definite no.
labels: [storm]
steps:
  - storm: {as: rush, transfers: 300, channels: 10, faults: 20, retry: {on: [failed, not_sent], with: new_key, times: 3}}
expect:
  rush: {postings: [0, 1]}
