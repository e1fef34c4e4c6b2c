"""Making a new local store."""

import os
import sqlite3
from contextlib import closing

from kronicle_shims import files
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import log
from kronicle_shims.front.locations import COMMITS, DATABASE, REDACTION_KEY
from kronicle_shims.store import after_purge, schema
from kronicle_shims.store.sqlite import APPLICATION_ID, SqliteStore, require_sqlite

STAGING = ".staging-"  # Begins the name of a folder in which a store is being built or copied.
DIALECT = {"key": "INTEGER PRIMARY KEY", "clustered": "WITHOUT ROWID"}


def create(folder: str) -> None:
    """Creates the store unless there is one, which must then open."""
    path = os.path.join(folder, DATABASE)
    if not os.path.exists(path):
        require_sqlite()
        refuse_foreign_folder(folder)
        refuse_orphaned_wal(folder)
        try:
            _prepare_folder(folder)
            make_redaction_key(folder)
            files.make_folder(os.path.join(folder, log.FOLDER))
            publish(path, _empty_database(path))
            publish(
                os.path.join(folder, COMMITS), b""
            )  # So that a copy of the folder has a count of its own.
        except OSError as error:
            raise KronicleError(
                f"cannot create a store at {folder}: {error.strerror}. Name a writable folder with --data-dir."
            ) from None
    SqliteStore(folder).close()


def make_redaction_key(folder: str) -> None:
    """Unless there is one."""
    publish(os.path.join(folder, REDACTION_KEY), os.urandom(32).hex().encode())


def refuse_foreign_folder(folder: str) -> None:
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.endswith((".db", ".sqlite", ".sqlite3")) and name not in (DATABASE, *after_purge.INDEXES):
            raise KronicleError(
                f"{folder} holds {name}, so it looks like a kronicle-lite data folder, and is left alone. "
                "Export it with kronicle-lite, then run `kronicle import --in FILE` with another --data-dir."
            )


def refuse_orphaned_wal(folder: str) -> None:
    """SQLite would play the old database's last writes into the new one."""
    path = os.path.join(folder, DATABASE)
    try:  # Before looking for the database, which another creator makes first.
        has_writes = os.path.getsize(path + "-wal") > 0
    except OSError:
        return
    if has_writes and not os.path.exists(path):
        raise KronicleError(
            f"{path}-wal is left from a database that is gone. Put it with that database, or delete it."
        )


def _prepare_folder(folder: str) -> None:
    files.make_folders(folder, 0o700)
    if set(os.listdir(folder)) <= {"shims"}:
        os.chmod(folder, 0o700)
    # The count belonged to a database that is gone. Another creator that got here first has made a new one.
    if not os.path.exists(os.path.join(folder, DATABASE)):
        files.remove(os.path.join(folder, COMMITS))


def _empty_database(path: str) -> bytes:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.executescript(schema.ALL.format(**DIALECT))
        connection.execute("INSERT INTO head VALUES (?, ?, ?, ?)", schema.EMPTY_HEAD)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {schema.FIRST_FORMAT}")
        image = bytearray(image_of(connection, path))
    image[18:20] = b"\x02\x02"  # The header's mark for WAL mode, which a database in memory cannot be put in.
    return bytes(image)


def image_of(connection: sqlite3.Connection, path: str) -> bytes:
    """A database's bytes. SQLite before 3.36 may give them only through a file, which is made beside `path`."""
    if getattr(connection, "serialize", None):
        return connection.serialize()
    draft = files.beside(path)
    try:
        files.write_atomic(draft, b"", sync=False)
        with closing(sqlite3.connect(draft)) as copy:
            connection.backup(copy)
        with open(draft, "rb") as file:
            return file.read()
    except sqlite3.OperationalError as error:
        raise OSError(0, str(error)) from None
    finally:
        files.remove(draft)


def publish(path: str, data: bytes) -> None:
    """Of several processes that create `path` at once, the first wins, and none sees a part of it."""
    draft = files.beside(path)
    files.write_atomic(draft, data)
    try:
        link_once(draft, path)
    finally:
        files.remove(draft)


def link_once(source: str, path: str) -> bool:
    """Gives `source` the name `path`, unless that is taken."""
    try:
        os.link(source, path)
    except OSError:  # It exists, or this file system has no hard links.
        if os.path.exists(path):
            return False
        os.rename(source, path)
    return True
