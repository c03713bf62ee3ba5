# A correct relay with a bank's own formats on both sides. From the top of the checkout:
#   bin/indoubt run --target examples/bank-format/target.yaml
name: bank-format
kind: relay
start:
  command: [python3, -BS, relay.py, "${LISTEN_HOST}", "${LISTEN_PORT}", "${CORE_HOST}", "${CORE_PORT}"]
timeouts: {connect: 1s, read: 2s, answer: 4s}

channel:
  protocol: tcp
  length: {width: 2, encoding: binary, counts_itself: true}
  charset: cp949
  header:
    - {name: message kind, value: 0200, reply: 0210}
    - {name: bank, value: 088}
    - {name: trace number, is: key, width: 12, type: digits}
    - {name: response code, is: result, width: 3}
  request:
    - {is: amount, width: 13}
    - {is: from, width: 16}
    - {is: to, width: 16}
    - {is: memo, width: 20}
  receipt:
    - {is: transaction_id, width: 20}
    - {is: balance, width: 16}
  outcomes:
    - {result: 000, is: posted}
    - {result: [405, 414, 451, 461, 996], is: failed}
    - {result: [911, 430], is: not_sent}
    - {result: 968, is: unknown}

core:
  protocol: http
  path: /core/payments
  request:
    - {header: Authorization, value: Bearer test-token}
    - {json: header.reference, is: key}
    - {json: header.service, value: PAYMENT}
    - {json: payment.debtor.account, is: from}
    - {json: payment.creditor.account, is: to}
    - {json: payment.amount.value, is: amount, type: text, scale: 2}
    - {json: payment.amount.currency, value: KRW}
    - {json: payment.narrative, is: memo}
  reply:
    - {json: status.code, is: result}
    - {json: status.detail, is: text}
  receipt:
    - {json: booking.id, is: transaction_id}
    - {json: booking.balance, is: balance, type: text, scale: 2}
  outcomes:
    - {status: 201, result: BOOKED, is: posted}
    - {status: 200, result: NO_FUNDS, is: failed, code: B201}
    - {status: 200, result: NO_ACCOUNT, is: failed, code: B202}
    - {status: 200, result: OVER_LIMIT, is: failed, code: B203}
    - {status: 200, result: DECLINED, is: failed}
    - {status: [500, 400], is: failed, code: E500}
  canned:
    - {method: POST, path: /oauth/token, body: '{"access_token": "test-token"}'}
