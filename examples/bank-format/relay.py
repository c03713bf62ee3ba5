"""A relay with a bank's own formats, which shares no code and no layout with indoubt.

Usage: relay.py LISTEN_HOST LISTEN_PORT CORE_HOST CORE_PORT

The channel sends CP949 messages after a two-byte binary length. The core takes nested JSON with a
bearer token, and knows each payment by a reference that this relay makes up.
"""

import http.client
import json
import os
import socket
import socketserver
import struct
import sys
import threading
from decimal import Decimal

CONNECT_TIMEOUT = 1.0
READ_TIMEOUT = 2.0
LARGEST_REPLY = 64 * 1024

# kind, bank, trace number, response code; then amount, from, to, memo.
HEADER = struct.Struct("4s3s12s3s")
TRANSFER = struct.Struct("13s16s16s20s")

APPROVED, DECLINED, BAD_MESSAGE, UNREACHABLE, IN_DOUBT, CORE_ERROR = "000", "405", "430", "911", "968", "996"
DECLINES = {"NO_FUNDS": "451", "NO_ACCOUNT": "414", "OVER_LIMIT": "461"}


class Channel(socketserver.StreamRequestHandler):
    def handle(self):
        try:
            while len(prefix := self.rfile.read(2)) == 2:
                size = int.from_bytes(prefix, "big") - 2  # the length counts itself
                message = self.rfile.read(max(size, 0))
                if len(message) != size:
                    return
                code, receipt = relay(message, self.server)
                reply = b"0210" + message[4:19].ljust(15) + (code + receipt).encode("cp949")
                self.wfile.write((len(reply) + 2).to_bytes(2, "big") + reply)
        except OSError:
            pass  # the channel has gone


def relay(message, server):
    """Returns the response code and the receipt that answer a message."""
    try:
        kind, _, trace, _ = HEADER.unpack(message[:HEADER.size])
        amount, source, target, memo = (f.decode("cp949").rstrip(" ") for f in TRANSFER.unpack(message[HEADER.size:]))
        if kind != b"0200" or not trace.isdigit() or not amount.isdigit():
            return BAD_MESSAGE, ""
    except (struct.error, UnicodeDecodeError):
        return BAD_MESSAGE, ""
    return pay(server, {
        "header": {"reference": os.urandom(10).hex(), "service": "PAYMENT"},
        "payment": {
            "debtor": {"account": source},
            "creditor": {"account": target},
            "amount": {"value": str(Decimal(amount).scaleb(-2)), "currency": "KRW"},
            "narrative": memo,
        },
    })


def pay(server, payment):
    """Sends a payment once. Only a failure to connect shows that nothing left."""
    try:
        connection = connect(server.core)
    except OSError:
        return UNREACHABLE, ""
    try:
        return translate(*post(connection, "/core/payments", payment, {"Authorization": f"Bearer {server.token}"}))
    except Exception as error:
        print(f"{payment['header']['reference']}: in doubt: {error!r}", file=sys.stderr)
        return IN_DOUBT, ""


def connect(core):
    connection = http.client.HTTPConnection(*core, timeout=CONNECT_TIMEOUT)
    connection.connect()
    return connection


def post(connection, path, body, headers):
    """Returns a reply's status and body. One timer bounds the whole exchange, however it trickles."""
    sock = connection.sock
    sock.settimeout(None)
    timer = threading.Timer(READ_TIMEOUT, hang_up, [sock])
    timer.start()
    try:
        connection.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json", **headers})
        with connection.getresponse() as response:
            text = response.read(LARGEST_REPLY)
            if response.length != 0:
                raise ValueError("the reply is cut short, too long or of no stated length")
            return response.status, text
    finally:
        timer.cancel()
        connection.close()


def hang_up(sock):
    try:
        sock.shutdown(socket.SHUT_RDWR)
    except OSError:
        pass  # the exchange has just ended


def translate(status, text):
    if status in (400, 500):
        return CORE_ERROR, ""
    reply = json.loads(text)
    code = reply["status"]["code"]
    if (status, code) == (201, "BOOKED"):
        booking = reply["booking"]
        return APPROVED, f"{booking['id']:20}{int(Decimal(booking['balance']).scaleb(2)):016d}"
    if status == 200 and (code in DECLINES or code == "DECLINED"):
        return DECLINES.get(code, DECLINED), ""
    raise ValueError(f"{status} {code} does not say what became of the payment")


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN


def main():
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    listen_host, listen_port, core_host, core_port = sys.argv[1:]
    core = (core_host, int(core_port))
    _, grant = post(connect(core), "/oauth/token", {"grant_type": "client_credentials"}, {})
    with Server((listen_host, int(listen_port)), Channel) as server:
        server.core, server.token = core, json.loads(grant)["access_token"]
        server.serve_forever()


if __name__ == "__main__":
    main()
