# A correct relay. From the top of the checkout:
#   bin/indoubt run --target examples/python-relay/target.yaml
name: python-relay
kind: relay
start:
  # -S skips the search for installed packages, which the relay does not use.
  command: [python3, -S, relay.py, "${LISTEN_HOST}", "${LISTEN_PORT}", "${CORE_HOST}", "${CORE_PORT}"]
timeouts: {connect: 1s, read: 2s, answer: 4s}
