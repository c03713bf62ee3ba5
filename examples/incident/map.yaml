logs:
  - files: relay*.log
    time: DD/MM/YYYY hh:mm:ss.SSS
    zone: "+09:00"
    lines:
      - event: relay.received
        match: '^(?P<time>\S+ \S+) .* request guid=(?P<key>\w+) amount=(?P<amount>\d+)'
      - event: relay.answered
        match: '^(?P<time>\S+ \S+) .* reply guid=(?P<key>\w+) rc=(?P<code>\w+)'
      - {event: ignore, match: heartbeat}
    outcomes:
      posted: OK
      failed: [NO_FUNDS, NO_ACCOUNT]
      not_sent: CORE_DOWN
      unknown: TIMEOUT
