"""What the local store needs of the SQLite that Python was built with."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from kronicle_shims.errors import KronicleError
from kronicle_shims.store import creation
from kronicle_shims.store.sqlite import SqliteStore


def test_an_sqlite_that_is_too_old_is_named_before_anything_is_made(tmp_path, monkeypatch):
    creation.create(str(tmp_path / "made"))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.7.17")
    for attempt, name in ((creation.create, "new"), (SqliteStore, "made")):
        with pytest.raises(KronicleError, match=r"has SQLite 3\.7\.17, and kronicle needs 3\.27 or newer"):
            attempt(str(tmp_path / name))
    assert not (tmp_path / "new").exists()


def test_a_store_is_made_by_an_sqlite_that_cannot_serialize(tmp_path, monkeypatch):
    class Older(sqlite3.Connection):
        serialize = None

    monkeypatch.setattr(sqlite3, "connect", Older)
    creation.create(str(tmp_path))
    with closing(SqliteStore(str(tmp_path))) as store:
        assert store.query("PRAGMA journal_mode") == [("wal",)]


def test_no_statement_uses_syntax_that_the_oldest_sqlite_lacks():
    newer = re.compile(
        r"\b(RETURNING|MATERIALIZED|NULLS (FIRST|LAST)|DROP COLUMN|(RIGHT|FULL) JOIN|sqlite_schema)\b|->>"
    )
    sources = Path(creation.__file__).parents[1].rglob("*.py")
    assert [(path.name, found[0]) for path in sources if (found := newer.search(path.read_text()))] == []


def test_a_commit_asks_macos_to_flush_the_drive(tmp_path):
    creation.create(str(tmp_path))
    with closing(SqliteStore(str(tmp_path))) as store:
        assert store.query("PRAGMA fullfsync") == [(1,)]
