"""A small, correct ingestion pipeline: worker.py HOST PORT PROVIDER_URL DATABASE_URL ITEMS

It needs psycopg2. It does not verify webhook signatures, which a deployed pipeline should.
"""
import json
import sys
import threading
import time
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, Request, build_opener

import psycopg2
from psycopg2.extras import execute_values

READ_SECONDS, POLL_SECONDS, RETRY_SECONDS = 1, 3, 0.2
DECIMALS = {"JPY": 0, "KRW": 0, "KWD": 3}  # extend it for the currencies that you meet

SCHEMA = """
SELECT pg_advisory_xact_lock(1);  -- workers may start together
CREATE TABLE IF NOT EXISTS items (item_id text PRIMARY KEY, cursor text NOT NULL DEFAULT '');
CREATE TABLE IF NOT EXISTS budgets (account_id text PRIMARY KEY, total bigint NOT NULL);
CREATE TABLE IF NOT EXISTS transactions (
    account_id text, provider_txn_id text, amount bigint, removed boolean NOT NULL DEFAULT false,
    PRIMARY KEY (account_id, provider_txn_id));
"""


def minor_units(txn):
    return int(Decimal(txn["amount"]).scaleb(DECIMALS.get(txn["iso_currency_code"], 2)))


def store(db, page):
    """Applying a page twice, or after a later one that removes its rows, changes nothing."""
    changed = page["added"] + page["modified"]
    rows = {(t["account_id"], t["transaction_id"]): minor_units(t) for t in changed}
    gone = {(t["account_id"], t["transaction_id"]) for t in page["removed"]}
    gone |= {(t["account_id"], t["pending_transaction_id"]) for t in changed if t["pending_transaction_id"]}
    execute_values(db, """
        INSERT INTO transactions VALUES %s
        ON CONFLICT (account_id, provider_txn_id) DO UPDATE SET amount = excluded.amount""",
        [(*key, amount) for key, amount in rows.items()])
    # A removed id keeps its row, so that it cannot come back.
    execute_values(db, """
        INSERT INTO transactions (account_id, provider_txn_id, removed) VALUES %s
        ON CONFLICT (account_id, provider_txn_id) DO UPDATE SET removed = true""",
        [(*key, True) for key in gone])
    db.execute("""
        INSERT INTO budgets
        SELECT account_id, coalesce(sum(amount) FILTER (WHERE NOT removed), 0)
        FROM transactions WHERE account_id = ANY(%s) GROUP BY 1
        ON CONFLICT (account_id) DO UPDATE SET total = excluded.total""",
        [[account for account, _ in rows.keys() | gone]])


class Pipeline:
    def __init__(self, provider_url, database_url, items, store):
        self.provider_url, self.database_url, self.store = provider_url, database_url, store
        self.tokens = dict(item.split("=", 1) for item in items.split(","))
        self.http = build_opener(ProxyHandler({}))
        self.due = threading.Event()
        self.conn = self.connect()
        with self.conn, self.conn.cursor() as db:
            db.execute(SCHEMA)
            execute_values(db, "INSERT INTO items VALUES %s ON CONFLICT DO NOTHING", [(i,) for i in self.tokens])

    def connect(self):
        return psycopg2.connect(self.database_url, connect_timeout=10)

    def fetch(self, item, cursor):
        body = {"client_id": "id", "secret": "secret", "access_token": self.tokens[item], "cursor": cursor}
        request = Request(self.provider_url + "/transactions/sync", json.dumps(body).encode(),
                          {"Content-Type": "application/json"})
        with self.http.open(request, timeout=READ_SECONDS) as reply:
            return json.load(reply, parse_float=Decimal)

    def sync(self, item):
        """Every try starts from the committed cursor, so a commit of unknown outcome is harmless."""
        if self.conn.closed:
            self.conn = self.connect()
        with self.conn, self.conn.cursor() as db:
            db.execute("SELECT cursor FROM items WHERE item_id = %s", [item])
            start, = db.fetchone()
        pages = [self.fetch(item, start)]
        while pages[-1]["has_more"]:
            pages.append(self.fetch(item, pages[-1]["next_cursor"]))
        end = pages[-1]["next_cursor"]
        if end == start:
            return
        with self.conn, self.conn.cursor() as db:
            db.execute("UPDATE items SET cursor = %s WHERE item_id = %s AND cursor = %s", [end, item, start])
            if db.rowcount == 0:
                raise RuntimeError("another worker moved the cursor")
            for page in pages:
                self.store(db, page)

    def work(self):
        """It syncs every item at its start and on a timer, so a webhook need not be stored."""
        while True:
            self.due.clear()
            for item in self.tokens:
                try:
                    self.sync(item)
                except Exception as error:
                    print(f"sync of {item} failed: {error!r}", file=sys.stderr)
                    time.sleep(RETRY_SECONDS)
                    self.due.set()
            self.due.wait(POLL_SECONDS)


def main(store):
    host, port, *settings = sys.argv[1:]
    pipeline = Pipeline(*settings, store)

    class Webhooks(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            pipeline.due.set()
            self.send_response(200)
            self.end_headers()

    threading.Thread(target=pipeline.work, daemon=True).start()
    ThreadingHTTPServer((host, int(port)), Webhooks).serve_forever()


if __name__ == "__main__":
    main(store)
