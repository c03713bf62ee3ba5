"""A payment relay in Python's standard library: fixed-width TCP in, JSON over HTTP out.

Usage: relay.py LISTEN_HOST LISTEN_PORT CORE_HOST CORE_PORT

It keeps no journal, so it claims no features. What it gets right is the rule that matters most:
it says "not sent" only while it has no connection, and it never sends a transfer twice.
"""

import http.client
import json
import re
import socket
import socketserver
import sys
import time
from datetime import datetime

CONNECT_TIMEOUT = 1.0
READ_TIMEOUT = 2.0  # for the whole reply, not for each piece of it
LARGEST_REPLY = 64 * 1024

POSTED = b"0000"
REJECTED = b"B299"
NO_ROUTE = b"E101"
MALFORMED = b"E102"
CORE_ERROR = b"E500"
UNKNOWN = b"E901"
NOT_SENT = b"E902"
REJECTIONS = {
    "INSUFFICIENT_FUNDS": b"B201",
    "ACCOUNT_NOT_FOUND": b"B202",
    "LIMIT_EXCEEDED": b"B203",
    "VOIDED": b"E904",
}

HEADER_LENGTH = 64
HEADER = re.compile(rb"01(?P<route>.{8})(?P<guid>[A-Za-z0-9]{32})Q.{3}\d{14} {4}", re.DOTALL)
TRANSFER = re.compile(rb"(.{14})(.{14})(\d{15})(.{3})(.{30})", re.DOTALL)


class Channel(socketserver.StreamRequestHandler):
    """Serves one connection, on a thread of its own."""

    def handle(self):
        try:
            while self.serve_one():
                pass
        except OSError:
            pass  # the channel has gone

    def serve_one(self):
        length = self.rfile.read(4)  # a buffered read waits for every byte, in however many pieces
        if len(length) < 4:
            return False
        if not length.isdigit():
            self.reply(b"", MALFORMED, b"")
            self.hang_up()
            return False
        message = self.rfile.read(int(length))
        if len(message) < int(length):
            return False
        self.reply(message, *relay(message, self.server.core))
        return True

    def reply(self, request, code, body):
        header = request[:HEADER_LENGTH].ljust(HEADER_LENGTH)
        message = header[:42] + b"R" + header[43:60] + code + body
        self.wfile.write(b"%04d" % len(message) + message)

    def hang_up(self):
        # Closing with bytes unread sends a reset, which can overtake the reply.
        self.connection.shutdown(socket.SHUT_WR)
        self.connection.settimeout(1)
        self.rfile.read(LARGEST_REPLY)


def relay(message, core):
    """Returns the response code and the body that answer a message."""
    header = HEADER.fullmatch(message[:HEADER_LENGTH])
    if not header:
        return MALFORMED, b""
    if header["route"] != b"TRF00001":
        return NO_ROUTE, b""
    body = TRANSFER.fullmatch(message[HEADER_LENGTH:])
    if not body:
        return MALFORMED, b""
    try:
        source, target, amount, currency, memo = (field.decode().rstrip(" ") for field in body.groups())
    except UnicodeDecodeError:
        return MALFORMED, b""
    return call(core, {
        "guid": header["guid"].decode(),
        "from_account": source,
        "to_account": target,
        "amount": int(amount),
        "currency": currency,
        "memo": memo,
    })


def call(core, transfer):
    """Sends a transfer once. http.client neither retries nor follows redirects."""
    connection = http.client.HTTPConnection(*core, timeout=CONNECT_TIMEOUT)
    try:
        connection.connect()
    except OSError:
        return NOT_SENT, b""

    # From here on the request may have left, so no error means "failed" or "not sent".
    try:
        connection.sock = DeadlineSocket(connection.sock, READ_TIMEOUT)
        headers = {"Content-Type": "application/json", "X-GUID": transfer["guid"]}
        connection.request("POST", "/v1/transfers", json.dumps(transfer).encode(), headers)
        with connection.getresponse() as response:
            body = response.read(LARGEST_REPLY + 1)
            if response.length or len(body) > LARGEST_REPLY:
                raise ValueError("the reply is cut short or too long")
            return translate(response.status, body)
    except Exception as error:
        print(f"{transfer['guid']}: outcome unknown: {error!r}", file=sys.stderr)
        return UNKNOWN, b""
    finally:
        connection.close()


def translate(status, body):
    """Turns the core's reply into a code and a body. None of the core's text is passed on."""
    if status in (400, 500):
        return CORE_ERROR, b""
    if status == 422:
        return REJECTIONS.get(json.loads(body)["result"], REJECTED), b""
    if status == 200:
        reply = json.loads(body)
        if reply.get("result") == "OK":
            return POSTED, receipt(reply)
        if reply.get("code") == "E-17":  # how a second style of core says "insufficient funds"
            return REJECTIONS["INSUFFICIENT_FUNDS"], b""
    raise ValueError(f"status {status} does not say what became of the transfer")


def receipt(reply):
    posted_at = datetime.fromisoformat(reply["posted_at"][:19])
    text = f"{reply['transaction_id']:16}{reply['balance']:015d}{posted_at:%Y%m%d%H%M%S}".encode()
    if len(text) != 45:
        raise ValueError("the receipt does not fit its fields")
    return text


class DeadlineSocket(socket.socket):
    """A socket with one deadline for all reads. A plain timeout starts again with every byte."""

    def __init__(self, plain, seconds):
        super().__init__(fileno=plain.detach())
        self.deadline = time.monotonic() + seconds
        self.settimeout(seconds)

    def recv_into(self, *args):
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError("timed out")
        self.settimeout(left)
        return super().recv_into(*args)


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN


def main(listen_host, listen_port, core_host, core_port):
    with Server((listen_host, int(listen_port)), Channel) as server:
        server.core = (core_host, int(core_port))
        server.serve_forever()


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
