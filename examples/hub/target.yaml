# The hub as it is deployed: a process of its own, which a kill ends with SIGKILL.
# From the top of the checkout, once bin/indoubt is built:
#   bin/indoubt run --target examples/hub/target.yaml
name: hub
kind: relay
start:
  command: [../../bin/indoubt, serve, relay, --listen, "${LISTEN_HOST}:${LISTEN_PORT}", --core, "${CORE_URL}", --state, "${STATE_DIR}"]
timeouts: {connect: 1s, read: 2s, answer: 4s}
features: [resend, lookup, restart]
