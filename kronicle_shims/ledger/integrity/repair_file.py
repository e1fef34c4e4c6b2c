"""For a database file whose structure is damaged: copy what can be read into a new one, and swap that in."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from kronicle_shims import files
from kronicle_shims.errors import Refused, StoreBusy
from kronicle_shims.front.locations import COMMITS, DATABASE
from kronicle_shims.store import creation
from kronicle_shims.store.base import WRITE_WAIT, insert_sql

NO_WAY_BACK = (
    "Move ledger.sqlite3* out of the data folder, then run `kronicle backup restore FILE`, "
    "or start afresh with `kronicle shim install`."
)
# The others are derived again. Damage to the head and the reads shows when they are checked.
_TABLES = ("events", "head", "actors", "reads", "read_log", "meta", "checkpoints")
_UNCHECKED = {"meta": "public keys and anchors", "checkpoints": "checkpoints"}


@contextmanager
def copy(data_dir: str) -> Iterator[tuple[str, list[str]]]:
    """Gives a folder with the copy, and what was lost. Unless the block fails, the copy then takes over."""
    path = os.path.join(data_dir, DATABASE)
    try:
        with (
            closing(_connect(path)) as old,
            tempfile.TemporaryDirectory(prefix=creation.STAGING, dir=data_dir) as new,
        ):
            creation.create(new)
            version = data_version(old)
            with suppress(FileNotFoundError):
                shutil.copy(os.path.join(data_dir, COMMITS), new)
            yield new, _copy_tables(old, os.path.join(new, DATABASE))
            swap(os.path.join(new, DATABASE), path, old, version)
            files.write_atomic(os.path.join(data_dir, COMMITS), Path(new, COMMITS).read_bytes())
    except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
        raise Refused(f"cannot rebuild the store at {data_dir}: {error}. {NO_WAY_BACK}") from None


def _connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{Path(path).as_uri()}?mode=rw", timeout=WRITE_WAIT, uri=True)
    connection.text_factory = lambda data: data.decode(errors="replace")
    # With this, SQLite opens a file that is shorter than its header says, and fails only on the lost pages.
    connection.execute("PRAGMA writable_schema = ON")
    return connection


def _copy_tables(old: sqlite3.Connection, path: str) -> list[str]:
    lost = []
    with closing(_connect(path)) as new, new:
        new.execute("DELETE FROM head")
        for table in _TABLES:
            columns = [row[1] for row in new.execute(f"PRAGMA table_info({table})")]
            insert = insert_sql(table, columns).replace("INSERT", "INSERT OR IGNORE")
            try:
                new.executemany(insert, old.execute(f"SELECT {', '.join(columns)} FROM {table} NOT INDEXED"))
            except (sqlite3.DatabaseError, MemoryError) as error:
                if table == "events" or getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
                    raise
                lost += [f"some {_UNCHECKED[table]} cannot be read"] if table in _UNCHECKED else []
    return lost


def swap(source: str, path: str, old: sqlite3.Connection, version: int) -> None:
    """Through SQLite, not by renaming, so that a process that has the store open sees the new pages.

    `version` is the `data_version` of `old`, a connection to `path`, from before its content was judged.
    """

    def require_unchanged(_status: int, remaining: int, total: int) -> None:
        # Copying the first page took the write lock, so nothing can be written from here on.
        if remaining == total - 1 and data_version(old) != version:
            raise StoreBusy("the store was written to meanwhile, and was left alone. Try again.")

    with closing(_connect(source)) as new, closing(_connect(path)) as target:
        new.backup(target, pages=1, progress=require_unchanged)


def data_version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA data_version").fetchall()[0][0])
