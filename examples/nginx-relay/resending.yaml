# This one fails with duplicate-transfer. From the top of the checkout:
#   bin/indoubt run --target examples/nginx-relay/resending.yaml
name: nginx-resending
kind: relay
start:
  command: [nginx, -e, stderr, -c, "${STATE_DIR}/resending.conf"]
  render: [resending.conf, process.conf, server.conf]
timeouts: {connect: 1s, read: 2s, answer: 4s}
channel:
  protocol: http
  path: /v1/transfers
  outcomes:
    - {status: 200, result: OK, is: posted}
    - {status: [400, 422, 500], is: failed}
    - {status: [200, 302, 307, 308, 408, 429, 502, 503, 504], is: unknown}
