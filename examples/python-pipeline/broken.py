"""worker.py with the textbook statement: insert, on conflict do nothing, count what was added."""
import worker


def store(db, page):
    for txn in page["added"]:
        account, amount = txn["account_id"], worker.minor_units(txn)
        db.execute("INSERT INTO transactions VALUES (%s, %s, %s) ON CONFLICT DO NOTHING",
                   [account, txn["transaction_id"], amount])
        if db.rowcount:
            db.execute("""INSERT INTO budgets VALUES (%s, %s)
                          ON CONFLICT (account_id) DO UPDATE SET total = budgets.total + excluded.total""",
                       [account, amount])
        db.execute("DELETE FROM transactions WHERE provider_txn_id = %s", [txn["pending_transaction_id"]])
    for txn in page["removed"]:
        db.execute("DELETE FROM transactions WHERE provider_txn_id = %s", [txn["transaction_id"]])


worker.main(store)
