"""Reaching into a store behind kronicle's back."""

import contextlib
import json
import sqlite3


def connect(sandbox):
    return contextlib.closing(sqlite3.connect(sandbox.data / "ledger.sqlite3", isolation_level=None))


def sql(sandbox, statement, *parameters):
    with connect(sandbox) as connection:
        return connection.execute(statement, parameters).fetchall()


def chained(sandbox, event_type="%"):
    rows = sql(sandbox, "SELECT body FROM events WHERE event_type LIKE ? ORDER BY seq", event_type)
    return [json.loads(body) for (body,) in rows]


def stored_bytes(sandbox):
    return {str(path): path.read_bytes() for path in sorted(sandbox.data.rglob("*")) if path.is_file()}
