name: kill-before-commit
about: The pipeline is killed before each commit that carries an update, in turn.
kind: ingest
labels: [postgres, restart]
steps:
  - sweep: {link: postgres, at: commit, do: kill}
