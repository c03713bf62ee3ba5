name: channel-takes-unknown-for-failure
about: The reply is lost, and the channel shows "please try again" and sends under a new key. The duplicate is the channel's doing.
labels: [channel, lost-reply]
steps:
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent, retry: {on: [unknown, silence], with: new_key}}
expect:
  rent: {outcome: posted, code: 0000, postings: [1, 2]}
