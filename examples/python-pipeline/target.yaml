# A correct pipeline. It needs psycopg2 (Debian: python3-psycopg2). From the top of the checkout:
#   bin/indoubt run --target examples/python-pipeline/target.yaml
name: python-pipeline
kind: ingest
start:
  command: [/usr/bin/python3, -B, worker.py, "${LISTEN_HOST}", "${LISTEN_PORT}", "${PROVIDER_URL}", "${DATABASE_URL}", "${ITEMS}"]
webhook: /webhooks/plaid
ledger: SELECT account_id, provider_txn_id, amount FROM transactions WHERE NOT removed
budget: SELECT account_id, total FROM budgets
timeouts: {read: 1s, settle: 6s}
features: [restart, polling, workers, replay]
