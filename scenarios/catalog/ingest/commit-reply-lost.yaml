name: commit-reply-lost
about: Each commit that carries an update succeeds, in turn, with its reply lost.
kind: ingest
labels: [postgres, lost-reply]
steps:
  - sweep: {link: postgres, at: committed, do: reset}
