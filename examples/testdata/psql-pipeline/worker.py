"""A correct pipeline that is as unlike the built-in one as can be.

It never polls, syncs inside the webhook's request, runs psql for each statement in autocommit,
commits row by row, and saves the cursor last.
"""
import json
import subprocess
import sys
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, build_opener

PORT, PROVIDER, DATABASE, ITEMS = sys.argv[1:]
TOKENS = dict(item.split("=") for item in ITEMS.split(","))
one_at_a_time = threading.Lock()


def psql(*statements):
    script = "".join(s + ";\n" for s in statements)
    return subprocess.run(["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", DATABASE], input=script,
                          check=True, text=True, stdout=subprocess.PIPE).stdout.strip()


def sync(item):
    page = {"has_more": True, "next_cursor": psql(f"SELECT cursor FROM cursors WHERE item = '{item}'")}
    while page["has_more"]:
        body = json.dumps({"access_token": TOKENS[item], "cursor": page["next_cursor"]}).encode()
        with build_opener(ProxyHandler({})).open(PROVIDER + "/transactions/sync", body, 1) as reply:
            page = json.load(reply, parse_float=Decimal)
        statements = [f"DELETE FROM ledger WHERE id = '{t['transaction_id']}'" for t in page["removed"]]
        for t in page["added"] + page["modified"]:
            amount = int(t["amount"] * {"JPY": 1, "KWD": 1000}.get(t["iso_currency_code"], 100))
            statements.append(f"SELECT put('{t['account_id']}', '{t['transaction_id']}', {amount}, '{t['pending_transaction_id']}')")
        psql(*statements)
    psql(f"INSERT INTO cursors VALUES ('{item}', '{page['next_cursor']}') ON CONFLICT (item) DO UPDATE SET cursor = excluded.cursor")


class Webhooks(BaseHTTPRequestHandler):
    def do_POST(self):
        item = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["item_id"]
        with one_at_a_time:
            sync(item)  # an exception hangs up, and the webhook comes again
        self.send_response(200)
        self.end_headers()


psql("CREATE TABLE IF NOT EXISTS cursors (item text PRIMARY KEY, cursor text)",
     "CREATE TABLE IF NOT EXISTS ledger (account text, id text PRIMARY KEY, amount numeric(20, 2))",
     """CREATE OR REPLACE FUNCTION put(text, text, bigint, text) RETURNS void LANGUAGE sql AS $$
            DELETE FROM ledger WHERE id = $4;
            INSERT INTO ledger VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET amount = $3 $$""")
ThreadingHTTPServer(("127.0.0.1", int(PORT)), Webhooks).serve_forever()
