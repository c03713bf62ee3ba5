name: commit-lost
about: Each commit that carries an update is, in turn, reset before PostgreSQL gets it.
kind: ingest
labels: [postgres, reset]
steps:
  - sweep: {link: postgres, at: commit, do: reset}
