# A relay that retries under an idempotency key, before a core that honours it. It passes.
# From the top of the checkout:
#   bin/indoubt run --target examples/idempotent-relay/target.yaml
name: idempotent-relay
kind: relay
start:
  command: [python3, -S, relay.py, "${LISTEN_HOST}", "${LISTEN_PORT}", "${CORE_HOST}", "${CORE_PORT}"]
timeouts: {connect: 1s, read: 2s, answer: 4s}
channel:
  protocol: http
  outcomes:
    - {status: 200, result: OK, is: posted}
    - {status: 422, is: failed}
    - {status: 503, result: NOT_SENT, is: not_sent}
    - {status: 504, is: unknown}
core:
  dedupes: true
  request:
    - {header: Idempotency-Key, is: key}
    - {json: from_account, is: from}
    - {json: to_account, is: to}
    - {json: amount, is: amount}
    - {json: currency, is: currency}
    - {json: memo, is: memo}
