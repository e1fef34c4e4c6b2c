"""The local store: one SQLite file in WAL mode, in a private folder."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from kronicle_shims.errors import KronicleError, StoreBusy, StoreMissing, StoreReadOnly, StoreTooNew
from kronicle_shims.files import BINARY, hand_to_folder_owner
from kronicle_shims.front.locations import COMMITS, DATABASE
from kronicle_shims.store import after_purge, stamp
from kronicle_shims.store.base import WRITE_WAIT, Row, Store
from kronicle_shims.store.schema import FIRST_FORMAT, FORMAT_VERSION

APPLICATION_ID = 0x6B726F6E
OLDEST_SQLITE = (3, 27)  # The search index needs its way of folding accents.

_PATIENT = (
    1.0  # Seconds. A writer that would not wait so long for the lock is a check, which nothing may delay.
)
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_READ_ONLY = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM)
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


class SnapshotSpoiled(StoreBusy):
    """A writer came while a read-only store was being read without locks. Open it and read again."""


def require_sqlite() -> None:
    if tuple(map(int, sqlite3.sqlite_version.split(".")[:2])) < OLDEST_SQLITE:
        raise KronicleError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and kronicle needs "
            f"{OLDEST_SQLITE[0]}.{OLDEST_SQLITE[1]} or newer. Install kronicle with a Python that has one."
        )


class SqliteStore(Store):
    def __init__(self, folder: str, *, read_only: bool = False, trust_rollback: bool = False) -> None:
        """With `read_only`, no byte in the folder changes. `trust_rollback` is for repair alone."""
        self.name = self.folder = folder
        self.path = os.path.join(folder, DATABASE)
        self._unlocked_state: object = None
        self._cannot_write: KronicleError | None = None
        self._accounted = 0  # What `total_changes` would be if this transaction had only used `affecting`.
        self._affected: set[str] = set()
        self.changed_actors: set[str] = set()  # Those whose rows this connection has written.
        self._is_patient = self._is_sweeping = False
        self._require_file()
        require_sqlite()
        promised = 0 if trust_rollback else self._promised_commits()
        self.connection = self._connect(read_only)
        try:
            with self.reading():
                self._check_format(promised)
        except BaseException:
            self.close()
            raise

    @property
    def is_writable(self) -> bool:
        """A connection that is not may also miss later writes, so it should not be kept."""
        return self._cannot_write is None

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        try:
            return self.connection.execute(sql, parameters).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
            raise self._explain(error) from error

    def stream(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[Row]:
        try:
            cursor = self.connection.execute(sql, parameters)
            while row := cursor.fetchone():
                yield row
        except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
            raise self._explain(error) from error

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self.connection.executemany(sql, rows)
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def begin(self, *, write: bool, wait: float) -> None:
        if not write:
            self.execute("BEGIN")
            return
        if self._cannot_write:
            raise self._cannot_write
        self._accounted, self._affected = self.connection.total_changes, set()
        self._is_patient = wait >= _PATIENT
        # SQLite's own waiting backs off, so a writer that has waited long would lose to every newcomer.
        self.execute("PRAGMA busy_timeout = 0")
        try:
            self._take_write_lock(time.monotonic() + wait)
        finally:
            self.execute(f"PRAGMA busy_timeout = {int(WRITE_WAIT * 1000)}")

    def end(self, *, write: bool, commit: bool) -> None:
        try:
            if write and commit:
                self._commit()
        finally:
            try:
                self.connection.rollback()
            except sqlite3.DatabaseError:  # Nothing was committed, and the error that led here says more.
                pass
        if self._unlocked_state is not None and self._unlocked_state != self._state():
            raise SnapshotSpoiled(f"the store at {self.name} changed while it was being read. Try again.")
        if write and commit and self._is_patient and not self._is_sweeping:
            with suppress(KronicleError):  # The write stands, and `doctor` reports what is left.
                self.finish_purge(_PATIENT)

    def finish_purge(self, wait: float = WRITE_WAIT) -> None:
        """Does what a purge has left to do in the data folder, if anything. Raises KronicleError."""
        self._is_sweeping = True
        try:
            after_purge.finish(self, wait)
        finally:
            self._is_sweeping = False

    def size(self) -> int:
        return os.stat(self.path).st_size + self._wal_size()

    def take_newest_format(self) -> None:
        self.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def affecting(self, *actor_ids: str) -> Iterator[None]:
        with self.writing():
            unaccounted = self.connection.total_changes - self._accounted
            yield
            self._accounted = self.connection.total_changes - unaccounted
            self._affected.update(actor_ids)

    def close(self) -> None:
        """The last connection to close moves the -wal file's rows into the database."""
        may_move = self.is_writable and self._wal_size()
        with stamp.changing(self.folder, (), self._promised_commits, adding=0) if may_move else nullcontext():
            self.connection.close()

    def is_rolled_back(self) -> bool:
        """For one that was opened with `trust_rollback`, and has not been written to."""
        return self._promised_commits() > self._commits()

    def _take_write_lock(self, deadline: float) -> None:
        while True:
            try:
                # Lock before reading the head, or two writers extend the same link.
                self.execute("BEGIN IMMEDIATE")
                return
            except StoreBusy:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.001 + os.urandom(1)[0] / 25_000)

    def _commit(self) -> None:
        affected = self._affected if self._accounted == self.connection.total_changes else None
        with stamp.changing(self.folder, affected, self._commits, adding=1):
            commits = self._commits() + 1
            self.set_meta(COMMITS, str(commits))
            self.execute("COMMIT")
            with suppress(OSError):  # The file is a lower bound, and the old one still holds.
                self._promise(commits)
        self.changed_actors |= self._affected

    def _require_file(self) -> None:
        try:
            os.stat(self.path)
            # Not by opening it: closing any descriptor would drop the locks of this process's connections.
            if not os.access(self.path, os.R_OK):
                raise PermissionError(0, "Permission denied")
        except (FileNotFoundError, NotADirectoryError):
            raise StoreMissing(
                f"there is no store at {self.folder}. "
                "Run `kronicle setup` or `kronicle shim install`, or name it with --data-dir."
            ) from None
        except OSError as error:
            raise KronicleError(
                f"cannot open the store at {self.folder}: {error.strerror}. Give this user access to it."
            ) from None

    def _connect(self, read_only: bool) -> sqlite3.Connection:
        """Tries each way of opening that can be right here, from the most able to the least."""
        has_wal = os.path.exists(self.path + "-wal")
        writable = os.access(self.folder, os.W_OK) and os.access(self.path, os.W_OK)
        # A writable connection is also the only kind that takes its -wal file away with it.
        ways = ["mode=rw"] if writable and not (read_only and has_wal) else []
        ways += ["mode=ro", "mode=ro&readonly_shm=1"] if has_wal else []
        failure: KronicleError | None = None
        for way in [*ways, "immutable=1"]:
            if way == "immutable=1":
                self._unlocked_state = state = self._state()
                if state[0]:  # Rows in the -wal file would be missed.
                    break
            if read_only or way != "mode=rw":
                self._cannot_write = failure or self._read_only()
            try:
                return self._open(way)
            except sqlite3.DatabaseError as error:
                failure = failure or self._explain(error)
                if _primary_code(error) not in _READ_ONLY + _NO_ROOM:
                    raise self._explain(error) from error
            except (UnicodeDecodeError, MemoryError) as error:
                raise self._explain(error) from error
        if has_wal != os.path.exists(self.path + "-wal"):
            raise SnapshotSpoiled(f"the store at {self.name} changed while it was being opened. Try again.")
        raise self.damaged("its -wal file cannot be read from here, for want of access or of disk space")

    def _open(self, way: str) -> sqlite3.Connection:
        path = self.path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        uri = f"file://{'' if path.startswith('/') else '/'}{path.replace(os.sep, '/')}?{way}"
        connection = sqlite3.connect(
            uri, timeout=WRITE_WAIT, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # On macOS, a plain fsync stops at the drive's cache.
            connection.execute("PRAGMA cell_size_check = ON")
            connection.execute("PRAGMA user_version").fetchall()
        except BaseException:
            connection.close()
            raise
        return connection

    def _check_format(self, promised: int) -> None:
        if self.query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise self.damaged(f"{DATABASE} is empty, or is not kronicle's")
        version = self.query("PRAGMA user_version")[0][0]
        if version > FORMAT_VERSION:
            raise StoreTooNew(
                f"the store at {self.name} has format {version}, from a newer kronicle; "
                f"this one reads format {FORMAT_VERSION}. Upgrade kronicle."
            )
        if version < FIRST_FORMAT:
            raise self.damaged(f"its format is given as {version}")
        if self._commits() < promised:
            raise self.damaged("its newest writes are gone, or an older copy took its place")

    def _commits(self) -> int:
        return _count(self.meta(COMMITS))

    def _promise(self, commits: int) -> None:
        """In place, since a rename costs as much as the commit. Twice, so that a torn read shows."""
        path = os.path.join(self.folder, COMMITS)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | BINARY, 0o600), "wb") as file:
            file.write(f"{commits:020} {commits:020}".encode())
        hand_to_folder_owner(path)

    def _promised_commits(self) -> int:
        try:
            with open(os.path.join(self.folder, COMMITS), "rb") as file:
                first, _, second = file.read(41).decode("latin-1").partition(" ")
        except OSError:
            return 0
        return _count(first) if first == second else 0

    def _state(self) -> tuple[int, ...]:
        """Starts with the size of the -wal file, and differs after any commit."""
        status = os.stat(self.path)
        return (self._wal_size(), self._promised_commits(), status.st_size, status.st_ctime_ns)

    def _wal_size(self) -> int:
        try:
            return os.stat(self.path + "-wal").st_size
        except (FileNotFoundError, NotADirectoryError):
            return 0

    def _read_only(self) -> StoreReadOnly:
        return StoreReadOnly(
            f"the store at {self.name} is read-only here. "
            "Run `kronicle setup` outside the sandbox, or make that folder writable."
        )

    def _explain(self, error: Exception) -> KronicleError:
        code = _primary_code(error)
        if code in _BUSY:
            return StoreBusy(f"the store at {self.name} stays locked by another process. Try again.")
        if code in _READ_ONLY:
            return self._read_only()
        if code in _NO_ROOM:
            return KronicleError(
                f"cannot use the store at {self.name}: {error}. Free some space on its disk.", code="io"
            )
        return self.damaged(str(error) or "a row is too large to be real")


def _primary_code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _count(text: str) -> int:
    return int(text) if text.isdecimal() else 0
