# How indoubt starts your ingestion pipeline and reads what it has stored. A line that begins with
# "#~" is an example: take away those two characters to use it.
#
#   indoubt check --target FILE    one healthy sync
#   indoubt run --target FILE      the whole catalogue of faults

name: my-pipeline
kind: ingest

start:
  # Replace this with your own, such as
  # [python3, worker.py, "${LISTEN_PORT}", "${PROVIDER_URL}", "${DATABASE_URL}", "${ITEMS}"].
  # It runs in this file's folder, without a shell, and several copies run at once. Each must take
  # webhooks on ${LISTEN_HOST}:${LISTEN_PORT} and make its own tables in ${DATABASE_URL}, which is
  # empty. ${ITEMS} is item_id=access_token,... There are also ${KAFKA_BROKERS}, ${REDIS_URL} and
  # ${STATE_DIR}. For a container, write "image: NAME".
  command: [sh, -c, "echo 'Set start.command in the target file.' >&2; exit 1"]
#~  env: {PLAID_URL: "${PROVIDER_URL}"}

# The path that takes the provider's webhooks.
webhook: /webhooks/plaid

# The live rows, holds (pending transactions) included. Columns go by position, and amounts are
# whole minor units with the provider's sign.
ledger: SELECT account_id, provider_txn_id, amount FROM transactions

# Each account's net total, if you keep one.
#~budget: SELECT account_id, sum(amount) FROM budgets GROUP BY 1

# A row for each budget alert, if you raise any. Its columns name the crossing: no serial number or time.
#~alerts: SELECT account_id, month, category FROM alerts

# The JSON messages that announce the ledger's changes, if you publish any. Pass ${KAFKA_BROKERS}
# on in start. The amount is in minor units, and may be left out.
#~events:
#~  topic: ledger-changes
#~  account: account_id
#~  transaction: transaction_id
#~  amount: amount
#~  change: type
#~  removed: removed

# read is your pipeline's own timeout on any link. settle is the time that it needs to catch up.
timeouts: {read: 1s, settle: 8s}

# Scenarios that need a feature which you do not claim are skipped.
# restart: it survives a kill. polling: it survives a lost webhook within settle.
# workers: several may share the database. replay: it survives a removed transaction coming again.
features: []
