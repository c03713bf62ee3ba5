# A hub with two targets. docs/hub.md lists every setting.
#   bin/indoubt serve relay --config examples/hub/hub.yaml --state hub-state
listen: 127.0.0.1:7070
admin: 127.0.0.1:7071

timeouts: {connect: 1s, read: 2s, budget: 3500ms, channel: 4s}
retention: 2160h

# The standard messages, and a second kind of transfer whose layout has no memo.
channel:
  routes:
    - route: CRD00001
      request:
        - {is: from, width: 14}
        - {is: to, width: 14}
        - {is: amount, width: 15}
        - {is: currency, width: 3}

routes:
  TRF00001: core
  CRD00001: cards

targets:
  core:
    url: http://127.0.0.1:8080
  cards:
    url: http://127.0.0.1:8081
    max_calls: 64
    # This target reports a rejection as 200 {"code":"E-17"}, and its 500 may follow a commit.
    format:
      reply:
        - {is: result, json: result}
        - {is: result, json: code}
      outcomes:
        - {status: 200, result: OK, is: posted}
        - {status: 200, field: code, result: E-17, code: B201}
        - {status: 200, field: code, result: E-90, code: E904}
        - {status: 500, is: unknown}
