name: kill-after-commit
about: The pipeline is killed after each commit that carries an update, in turn, before it has the reply.
kind: ingest
labels: [postgres, restart]
steps:
  - sweep: {link: postgres, at: committed, do: kill}
