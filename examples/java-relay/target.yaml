# A relay that fails, on the JDK's HttpURLConnection at its defaults. From the top of the checkout:
#   javac examples/java-relay/Relay.java
#   bin/indoubt run --target examples/java-relay/target.yaml
name: java-relay
kind: relay
start:
  # The -XX options only make each JVM cheaper to start.
  command: [java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", -cp, ., Relay,
            "${LISTEN_HOST}", "${LISTEN_PORT}", "${CORE_URL}"]
  digest: [Relay.class]  # made by: javac Relay.java
timeouts: {connect: 1s, read: 2s, answer: 4s}
