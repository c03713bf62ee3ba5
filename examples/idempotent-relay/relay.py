"""An HTTP relay that tries a transfer again, under an idempotency key, when its connection ends.

Usage: relay.py LISTEN_HOST LISTEN_PORT CORE_HOST CORE_PORT [--new-key]

That is safe only if the core honours the key. With --new-key, each try has a key of its own, which
no core can recognise.
"""

import asyncio
import json
import os
import re
import sys

CONNECT_TIMEOUT = 1.0
READ_TIMEOUT = 2.0  # for all tries together
TRIES = 2

REJECTED = 422, b'{"result":"REJECTED"}'
NOT_SENT = 503, b'{"result":"NOT_SENT"}'
UNKNOWN = 504, b'{"result":"UNKNOWN"}'


async def read_message(reader):
    """Returns the first line and the body of an HTTP message that states its length."""
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"\r\ncontent-length: *(\d{1,5})\r\n", head, re.IGNORECASE)
    if not length:
        raise ValueError("the message has no Content-Length")
    return head.split(b"\r\n")[0], await reader.readexactly(int(length[1]))


def message(first_line, body, *headers):
    lines = [first_line, *headers, "Content-Type: application/json", f"Content-Length: {len(body)}"]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + body


async def serve(reader, writer):
    try:
        while True:
            _, body = await read_message(reader)
            status, answer = await relay(json.loads(body))
            writer.write(message(f"HTTP/1.1 {status} ", answer))
    except (OSError, EOFError, ValueError, asyncio.LimitOverrunError):
        writer.close()


async def relay(transfer):
    """Returns the status and the body that answer a transfer."""
    key = transfer.pop("guid")
    try:
        connection = await asyncio.wait_for(asyncio.open_connection(*CORE), CONNECT_TIMEOUT)
    except (OSError, asyncio.TimeoutError):
        return NOT_SENT

    # From here on the request may have left, whatever becomes of a later try.
    try:
        return await asyncio.wait_for(keep_trying(connection, key, transfer), READ_TIMEOUT)
    except Exception as error:
        print(f"{key}: outcome unknown: {error!r}", file=sys.stderr)
        return UNKNOWN


async def keep_trying(connection, key, transfer):
    for attempt in range(TRIES):
        reader, writer = await asyncio.open_connection(*CORE) if attempt else connection
        headers = "Host: core", f"Idempotency-Key: {os.urandom(16).hex() if NEW_KEY else key}"
        try:
            writer.write(message("POST /v1/transfers HTTP/1.1", json.dumps(transfer).encode(), *headers))
            first_line, body = await read_message(reader)
            return translate(int(first_line.split()[1]), body, first_try=attempt == 0)
        except (OSError, EOFError):
            continue
        finally:
            writer.close()
    return UNKNOWN


def translate(status, body, first_try):
    if status == 200 and json.loads(body)["result"] == "OK":
        return 200, body
    # A rejection is the key's answer. An error speaks for one try, and an earlier one may have posted.
    if status == 422 or (status in (400, 500) and first_try):
        return REJECTED
    return UNKNOWN


async def main():
    server = await asyncio.start_server(serve, sys.argv[1], int(sys.argv[2]), backlog=1024)
    await server.serve_forever()


if len(sys.argv) < 5 or sys.argv[5:] not in ([], ["--new-key"]):
    sys.exit(__doc__)
CORE = sys.argv[3], int(sys.argv[4])
NEW_KEY = len(sys.argv) == 6
asyncio.run(main())
