# nginx at its defaults never sends a POST twice. Like any plain proxy it passes on whatever the core
# says, so it fails leaked-text and wrong-reply. From the top of the checkout:
#   bin/indoubt run --target examples/nginx-relay/defaults.yaml
name: nginx-defaults
kind: relay
start:
  command: [nginx, -e, stderr, -c, "${STATE_DIR}/defaults.conf"]
  render: [defaults.conf, process.conf, server.conf]
timeouts: {connect: 1s, read: 2s, answer: 4s}
channel:
  protocol: http
  path: /v1/transfers
  outcomes:
    - {status: 200, result: OK, is: posted}
    - {status: [400, 422, 500], is: failed}
    - {status: [200, 302, 307, 308, 408, 429, 502, 503, 504], is: unknown}
