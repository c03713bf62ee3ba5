name: urllib-relay
start:
  command: [python3, -S, urllib_relay.py, "${LISTEN_HOST}", "${LISTEN_PORT}", "${CORE_HOST}", "${CORE_PORT}"]
