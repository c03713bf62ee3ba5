# The hub in a container. From the top of the checkout, on Linux:
#   docker build -t indoubt-hub -f examples/hub-image/Dockerfile bin
#   bin/indoubt run --target examples/hub-image/target.yaml
name: hub-image
kind: relay
start:
  image: indoubt-hub
  command: [serve, relay, --listen, "${LISTEN_HOST}:${LISTEN_PORT}", --core, "${CORE_URL}", --state, "${STATE_DIR}"]
timeouts: {connect: 1s, read: 2s, answer: 4s}
features: [resend, lookup, restart]
