name: restart-after-unknown
about: The reply is lost and the relay restarts. It must not send the transfer again to finish it.
labels: [restart, lost-reply]
steps:
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent}
  - restart: target
expect:
  rent: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
