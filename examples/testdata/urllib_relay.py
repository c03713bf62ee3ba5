"""The benchmark's baseline: the example relay, calling the core through urllib as most scripts do."""

import json
import sys
import urllib.request

sys.path.insert(0, "../python-relay")
import relay


def call(core, transfer):
    headers = {"Content-Type": "application/json", "X-GUID": transfer["guid"]}
    request = urllib.request.Request("http://%s:%d/v1/transfers" % core, json.dumps(transfer).encode(), headers)
    with urllib.request.urlopen(request, timeout=relay.READ_TIMEOUT) as response:
        return relay.translate(response.status, response.read())


relay.call = call
relay.main(*sys.argv[1:])
