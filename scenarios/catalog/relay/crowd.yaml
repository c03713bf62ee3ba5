name: crowd
about: Forty channels send at once to a slow core. The relay may turn some away, and must say so truly.
labels: [concurrency, codes]
steps:
  - fault: {link: core, at: received, do: slow, for: read/5, times: always}
  - storm: {as: crowd, transfers: 40, channels: 40}
expect:
  crowd: {outcome: [posted, not_sent, unknown], postings: [0, 1]}
