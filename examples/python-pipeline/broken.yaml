# The same pipeline with the textbook statement. A hold of 320.00 that posts for 345.82 counts as 665.82:
#   bin/indoubt run --target examples/python-pipeline/broken.yaml --only '^hold-posts$'
name: python-pipeline-broken
kind: ingest
start:
  command: [/usr/bin/python3, -B, broken.py, "${LISTEN_HOST}", "${LISTEN_PORT}", "${PROVIDER_URL}", "${DATABASE_URL}", "${ITEMS}"]
  digest: [worker.py]
webhook: /webhooks/plaid
ledger: SELECT account_id, provider_txn_id, amount FROM transactions WHERE NOT removed
budget: SELECT account_id, total FROM budgets
timeouts: {read: 1s, settle: 6s}
features: [restart, polling, workers, replay]
