"""One vector for each distinct text, in a disposable file beside the search index. It needs the `semantic` extra.

A search first compares only the signs of the vectors, which a running server keeps in memory, and then the
best of those in full. The vectors only suggest blocks: whatever is served has been checked against the chain.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kronicle_shims import files
from kronicle_shims.hashing import new_uuid
from kronicle_shims.memory.recall.embedding import Vector
from kronicle_shims.memory.recall.search_index import Mark

FILE_NAME = "vectors.sqlite3"
# `text` is a key of the search index. A row of `signs` is for all the vectors that were added together.
_SCHEMA = (
    "CREATE TABLE made (model TEXT, token TEXT)",
    "CREATE TABLE marks (store TEXT PRIMARY KEY, seq INTEGER, hash TEXT, flaw INTEGER)",
    "CREATE TABLE purges (store TEXT PRIMARY KEY, seq INTEGER)",
    "CREATE TABLE vectors (text INTEGER PRIMARY KEY, vector BLOB)",
    "CREATE TABLE signs (id INTEGER PRIMARY KEY, texts BLOB, bits BLOB)",
)
_LOCK_SECONDS = 10
_ROUNDS = (400, 8000)  # How many vectors are compared in full: at first, and if too few of those apply.


class Unfit(Exception):
    """The file is damaged, is another model's, or is from before a purge."""


class _Signs(NamedTuple):
    """`bits` has a column for each text, so that a comparison runs along its rows."""

    last_id: int
    texts: NDArray[np.int64]
    bits: NDArray[np.uint64]


_signs: dict[str, _Signs] = {}  # By the token of the file, which is new whenever the file is.


class Vectors:
    def __init__(self, connection: sqlite3.Connection, token: str) -> None:
        self.connection, self._token = connection, token

    def expect_purge(self, store: str, seq: int) -> None:
        """Ends the file's use if that is not the purge that it was begun after: another machine may have made one."""
        noted = self.connection.execute("SELECT seq FROM purges WHERE store = ?", (store,)).fetchone()
        if noted is None:
            self.connection.execute("INSERT OR IGNORE INTO purges VALUES (?, ?)", (store, seq))
        elif noted != (seq,):
            raise ValueError("it is from before a purge")

    def missing(self, texts: Iterable[int]) -> set[int]:
        absent = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT text FROM vectors)"
        return {text for (text,) in self.connection.execute(absent, (json.dumps(list(texts)),))}

    def add(self, made: dict[int, Vector]) -> None:
        matrix = np.array(list(made.values()))
        scaled = np.round(matrix * 127 / np.abs(matrix).max(axis=1, keepdims=True)).astype(np.int8)
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            rows = zip(made, map(bytes, scaled), strict=True)
            self.connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            signs = (np.array(list(made), np.int64).tobytes(), _signs_of(matrix).tobytes())
            self.connection.execute("INSERT INTO signs VALUES (NULL, ?, ?)", signs)

    def mark(self, store: str, mark: Mark) -> None:
        """Every block that was live there has its vector."""
        self.connection.execute(
            "REPLACE INTO marks VALUES (?, ?, ?, ?)", (store, mark.seq, mark.hash, mark.flaw)
        )

    def cosines(self, query: Vector, texts: Sequence[int]) -> dict[int, float]:
        some = "SELECT text, vector FROM vectors WHERE text IN (SELECT value FROM json_each(?))"
        found = dict(self.connection.execute(some, (json.dumps(texts),)))
        matrix = (
            np.frombuffer(b"".join(found.values()), np.int8)
            .reshape(len(found), len(query))
            .astype(np.float32)
        )
        lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
        return dict(zip(found, (np.einsum("ij,j->i", matrix, query) / lengths).tolist(), strict=True))

    def nearest(self, query: Vector) -> Iterator[dict[int, float]]:
        """The cosines of the nearest texts, and then of more of them."""
        asked = _signs_of(query[None])[0]
        _, texts, bits = self._all_signs(len(asked))
        distances = np.bitwise_count(bits ^ asked[:, None]).sum(axis=0, dtype=np.int32)
        for most in _ROUNDS:
            if len(texts) <= most:
                yield self.cosines(query, texts.tolist())
                return
            yield self.cosines(query, texts[np.argpartition(distances, most)[:most]].tolist())

    def _all_signs(self, width: int) -> _Signs:
        known = _signs.get(self._token) or _Signs(0, np.empty(0, np.int64), np.empty((width, 0), np.uint64))
        rows = self.connection.execute(
            "SELECT * FROM signs WHERE id > ? ORDER BY id", (known.last_id,)
        ).fetchall()
        if rows:
            texts = np.frombuffer(b"".join(row[1] for row in rows), np.int64)
            bits = np.frombuffer(b"".join(row[2] for row in rows), np.uint64).reshape(len(texts), width).T
            bits = np.ascontiguousarray(np.hstack([known.bits, bits]))
            known = _Signs(rows[-1][0], np.concatenate([known.texts, texts]), bits)
            _signs.clear()
            _signs[self._token] = known
        return known


@contextmanager
def opened(data_dir: str, model: str, *, read_only: bool) -> Iterator[Vectors]:
    """Raises Unfit, after which the file is gone if it could be written. Also sqlite3.OperationalError and OSError."""
    path = os.path.join(data_dir, FILE_NAME)
    if not read_only:
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            files.hand_to_folder_owner(path)
    name = f"{Path(path).absolute().as_uri()}?mode={'ro' if read_only else 'rw'}"
    try:
        with closing(sqlite3.connect(name, _LOCK_SECONDS, isolation_level=None, uri=True)) as connection:
            connection.execute("PRAGMA journal_mode = MEMORY")  # A purge then has only one file to remove.
            made_by, token = _identity(connection, model)
            if made_by != model:
                raise ValueError("its vectors are another model's")
            yield Vectors(connection, token)
    except (sqlite3.DatabaseError, ValueError, TypeError) as error:
        # SQLITE_ERROR is for a table that is missing. The other operational errors are no fault of the file.
        if isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        if not read_only:
            files.remove(path)
        raise Unfit(f"{path} cannot be used: {error}") from None


def _identity(connection: sqlite3.Connection, model: str) -> tuple[str, str]:
    """Whose vectors the file holds, and its token. An empty file becomes this model's."""
    any_table = "SELECT 1 FROM sqlite_master"
    if not connection.execute(any_table).fetchone():
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if not connection.execute(any_table).fetchone():
                for table in _SCHEMA:
                    connection.execute(table)
                connection.execute("INSERT INTO made VALUES (?, ?)", (model, new_uuid()))
    made_by, token = connection.execute("SELECT * FROM made").fetchone()
    return made_by, token


def _signs_of(matrix: Vector) -> NDArray[np.uint64]:
    positive = np.pad(matrix > 0, ((0, 0), (0, -matrix.shape[1] % 64)))
    return np.packbits(positive, axis=1).view(np.uint64)
