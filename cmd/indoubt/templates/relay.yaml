# How indoubt starts your relay and talks to it. A line that begins with "#~" is an example:
# take away those two characters to use it.
#
#   indoubt check --target FILE    one healthy transfer, decoded at every hop
#   indoubt run --target FILE      the whole catalogue of faults

name: my-relay
kind: relay

start:
  # Replace this with your own, such as [java, -jar, hub.jar, "${LISTEN_PORT}", "${CORE_URL}"].
  # It runs in this file's folder, without a shell, and several copies run at once. Each must
  # listen on ${LISTEN_HOST}:${LISTEN_PORT}, call core banking at ${CORE_URL} (or ${CORE_HOST} and
  # ${CORE_PORT}), and keep its files in ${STATE_DIR}. For a container, write "image: NAME".
  command: [sh, -c, "echo 'Set start.command in the target file.' >&2; exit 1"]
#~  env: {HUB_STATE: "${STATE_DIR}"}
  # Files to copy into ${STATE_DIR}, with the variables filled in.
  # render: [hub.conf]

# connect and read are your relay's own timeouts toward the core. answer is the longest that it
# lets the channel wait. Short ones make a short run.
timeouts: {connect: 1s, read: 2s, answer: 4s}

# Scenarios that need a feature which you do not claim are skipped.
# resend: sending a key again is safe. lookup: it answers lookups. restart: both survive a kill.
features: []

# Without channel and core, both sides speak indoubt's standard formats. Either side can be TCP or
# HTTP; docs/formats.md has every key.

# What the channel sends to your relay, and what your relay's codes mean.
#~channel:
#~  protocol: tcp
#~  length: {width: 2, encoding: binary}   # or ascii; counts_itself: true if it does
#~  charset: utf-8                         # or cp949, shift_jis, ibm037, ...
#~  header:                                # begins each request, and comes back in the reply
#~    - {name: message kind, value: 0200, reply: 0210}
#~    - {is: key, width: 20}
#~    - {is: result, width: 3}
#~  request:                               # widths are bytes
#~    - {is: from, width: 14}
#~    - {is: to, width: 14}
#~    - {is: amount, width: 15}
#~    - {name: branch, width: 4, default: 0001}
#~  receipt:                               # only in a reply that says "posted"
#~    - {is: transaction_id, width: 16}
#~  outcomes:
#~    - {result: 000, is: posted}
#~    - {result: [051, 014], is: failed}   # no money moved
#~    - {result: 091, is: not_sent}        # nothing reached the core
#~    - {result: 068, is: unknown}

# What your relay sends to core banking, and how the real core answers.
#~core:
#~  protocol: http
#~  path: /api/payments
#~  dedupes: false                         # true if it honours an idempotency key
#~  commits_before_500: false              # true if its 500 can follow a commit
#~  request:
#~    - {header: Idempotency-Key, is: key}
#~    - {json: debtor.account, is: from}
#~    - {json: creditor.account, is: to}
#~    - {json: amount.value, is: amount, type: text, scale: 2}   # "500.00"
#~  reply:
#~    - {json: status, is: result}
#~  receipt:
#~    - {json: id, is: transaction_id}
#~  outcomes:
#~    - {status: 200, result: BOOKED, is: posted}
#~    - {status: 200, result: DECLINED, is: failed}
#~    - {status: 500, is: failed, code: E500}
#~  canned:
#~    - {path: /oauth/token, body: '{"access_token": "test"}'}
