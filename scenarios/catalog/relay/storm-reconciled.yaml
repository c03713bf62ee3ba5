name: storm-reconciled
about: A thousand transfers come from fifty channels under seeded faults. The channels look up what is in doubt, and every intent ends posted exactly once.
labels: [storm, lookup]
steps:
  - storm: {as: rush, transfers: 1000, channels: 50, faults: 80, retry: {on: [unknown, silence, failed, not_sent], with: lookup, times: 60}}
expect:
  rush: {outcome: posted, code: 0000, postings: 1}
