name: psql-pipeline
kind: ingest
start:
  command: [python3, -S, worker.py, "${LISTEN_PORT}", "${PROVIDER_URL}", "${DATABASE_URL}", "${ITEMS}"]
  env: {UNUSED: "${KAFKA_BROKERS} ${REDIS_URL}"}
webhook: /hook
ledger: SELECT * FROM ledger
features: [restart]
