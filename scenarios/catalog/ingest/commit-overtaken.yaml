name: commit-overtaken
about: One user's commit is held up, for less than the pipeline waits, while another user's goes through.
kind: ingest
labels: [postgres, latency, concurrency]
steps:
  - update: {add: [{as: coffee, amount: 4.50}]}
  - fault: {link: postgres, at: commit, do: latency, for: 0.8*read}
  - update: {add: [{as: lunch, amount: 10.00}]}
  - update: {item: bob, add: [{as: dinner, amount: 32.00}]}
  - wait: 0.8*read
