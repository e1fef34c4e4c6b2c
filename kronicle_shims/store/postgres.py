"""The shared store: a fleet's ledger in PostgreSQL.

Parameters are bound here rather than on the server, so that several statements can share one round trip.
Nothing set here may outlive its transaction: behind a pooler, the next one on that connection is someone else's.
"""

import contextlib
import itertools
import os
import re
import selectors
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from kronicle_shims.errors import (
    KronicleError,
    StoreBusy,
    StoreDamaged,
    StoreReadOnly,
    StoreTooNew,
    how_to_install,
)
from kronicle_shims.store import schema
from kronicle_shims.store.address import is_public_parameter, without_password
from kronicle_shims.store.base import Row, Store
from kronicle_shims.store.last_seen_head import LastSeenHead

try:
    import psycopg
    from psycopg import errors
    from psycopg.conninfo import conninfo_to_dict
except ImportError:
    raise KronicleError(
        f"a shared store needs psycopg, which is not installed. To get it, {how_to_install('postgres')}."
    ) from None


WRITE_LOCK = 0x6B726F6E  # An advisory lock: it needs no table, and holds up no reader.
# The URL overrides these. A server that has vanished is noticed within half a minute.
_DEFAULTS = {
    "fallback_application_name": "kronicle",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "tcp_user_timeout": "30000",
}
_CONNECT_SECONDS = "5"  # Half of a check's default time, so that the notice can give the cause.
# A standby may lag, and would pass what the primary refuses. libpq knows the first word from version 14.
_PRIMARY = "primary" if psycopg.pq.version() >= 140000 else "read-write"
# These tell one ledger from another. The last two can choose its schema.
_PLACE = ("service", "host", "hostaddr", "port", "dbname", "user", "options")
_STREAM_ROWS = 200
_FORMAT = "SELECT value FROM meta WHERE name = 'format'"
_HASH_AT = "SELECT this_hash FROM events e WHERE e.seq ="
_PURGED = f"SELECT value FROM meta WHERE name = '{schema.LAST_PURGE}'"
_STATE = f"SELECT ({_FORMAT}), seq, hash, ({_PURGED}), ({_HASH_AT} head.seq), ({_HASH_AT} ?) FROM head"
_LITERAL_OR_MARK = re.compile(r"'[^']*'|\?")


class _NoSuchTable(StoreDamaged):
    """Or no such column. It is no damage in a database that is new, foreign or of a later format."""


def connect(url: str, data_dir: str, *, read_only: bool = False) -> Store:
    """Makes the tables on first use. `data_dir` keeps what this machine has seen of the ledger."""
    return PostgresStore(url, data_dir, read_only=read_only)


class PostgresStore(Store):
    """Between transactions, it replaces a connection that the server has closed."""

    shared = True

    def __init__(self, url: str, data_dir: str, *, read_only: bool) -> None:
        self.name = without_password(url)
        self._options = _options(url, self.name)
        self._data_dir = data_dir
        self._read_only = read_only
        self._in_transaction = False
        self._unsent = ""  # A snapshot's BEGIN travels with its first query.
        self._cursor_numbers = itertools.count()
        self._open()

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        self._reopen_if_lost()
        if self._read_only and not self._in_transaction:
            sql = f"SET TRANSACTION READ ONLY; {sql}"  # Statements sent together are one transaction.
        return self._send(sql, parameters)

    def stream(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[Row]:
        if not self._in_transaction:  # A cursor lives no longer than its transaction.
            yield from self.query(sql, parameters)
            return
        name = f"rows_{next(self._cursor_numbers)}"
        fetch = f"FETCH {_STREAM_ROWS} FROM {name}"
        rows = self._send(f"DECLARE {name} NO SCROLL CURSOR FOR {sql}; {fetch}", parameters)
        while len(rows) == _STREAM_ROWS:
            yield from rows
            rows = self._send(fetch)
        self._send(f"CLOSE {name}")
        yield from rows

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        bound = [_bindable(row) for row in rows]
        if bound:
            with self.writing(), self._explaining():
                self.connection.cursor().executemany(_with_placeholders(sql), bound)

    def begin(self, *, write: bool, wait: float) -> None:
        if write and self._read_only:
            raise StoreReadOnly(f"the store at {self.name} was opened only for reading. Open it for writing.")
        self._reopen_if_lost()
        if write:
            self._take_write_lock(wait)
        else:
            self._unsent = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; "
        self._in_transaction = True

    def end(self, *, write: bool, commit: bool) -> None:
        self._in_transaction, self._unsent = False, ""
        try:
            if write and commit:
                self._commit()
        finally:
            self._roll_back()

    def close(self) -> None:
        self.connection.close()

    def size(self) -> int:
        return int(self.query("SELECT pg_database_size(current_database())")[0][0])

    def take_newest_format(self) -> None:
        self.set_meta("format", str(schema.FORMAT_VERSION))

    def _open(self) -> None:
        self._witness = LastSeenHead(self._data_dir, self.name, _place(self._options))
        try:
            self.connection = psycopg.connect(
                autocommit=True, prepare_threshold=None, cursor_factory=psycopg.ClientCursor, **self._options
            )
        except (psycopg.Error, UnicodeError) as error:
            if re.search(r'database ".*" does not exist', str(error)):  # A failed connection has no SQLSTATE.
                self._witness.require_new()
            raise self._unreachable(error) from None
        try:
            self._check()
        except BaseException:
            self.close()
            raise

    def _check(self) -> None:
        try:
            rows = self._send(_STATE, (self._witness.seq,))
        except _NoSuchTable:
            self._create_if_empty()
            self._check_format(self._send(_FORMAT))
            rows = self._send(_STATE, (self._witness.seq,))
        if len(rows) != 1:
            self._check_format(self._send(_FORMAT))
            return  # `events.head` reports it, and a repair can still get in.
        self._check_format(rows)
        _, seq, this_hash, last_purge, hash_now, hash_then = rows[0]
        self._witness.require_kept(seq, hash_then)
        # A damaged head would be held against its own repair.
        if not self._read_only and (seq == 0 or this_hash == hash_now):
            self._witness.saw(seq, this_hash, last_purge)

    def _check_format(self, rows: list[Row]) -> None:
        version = str(rows[0][0]) if rows else ""
        if version.isdecimal() and int(version) > schema.FORMAT_VERSION:
            raise StoreTooNew(
                f"the store at {self.name} has format {version}, from a newer kronicle; "
                f"this one reads format {schema.FORMAT_VERSION}. Upgrade kronicle."
            )
        if not version.isdecimal() or int(version) < schema.FIRST_FORMAT:
            raise self.damaged("the record of its format was altered")

    def _create_if_empty(self) -> None:
        tables = (schema.ALL + schema.SHARED).format(key="BIGINT PRIMARY KEY", clustered="")
        self._take_write_lock(10)
        listed = self._send("SELECT tablename FROM pg_tables WHERE schemaname = ANY (current_schemas(false))")
        taken = {name for (name,) in listed} & set(re.findall(r"CREATE TABLE (\w+)", tables))
        if not taken:
            self._witness.require_new()
            self._require_unicode()
            # Text must sort as it does in SQLite, whatever the database's locale.
            self._send(tables.replace(" TEXT", ' TEXT COLLATE "C"'))
            self._send("INSERT INTO meta VALUES ('format', ?)", (str(schema.FIRST_FORMAT),))
            self._send("INSERT INTO head VALUES (?, ?, ?, ?)", schema.EMPTY_HEAD)
        elif not taken & {"head", "read_log"} and self._witness.seq < 0 and not self._has_format(taken):
            raise KronicleError(
                f"the database at {self.name} has another program's table `{min(taken)}`, and is left alone. "
                "Give kronicle a database of its own."
            )
        self._send("COMMIT")

    def _has_format(self, tables: set[str]) -> bool:
        try:
            return "meta" in tables and bool(self._send(_FORMAT))
        except _NoSuchTable:
            return False

    def _require_unicode(self) -> None:
        encoding = self.connection.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise KronicleError(
                f"the database at {self.name} has encoding {encoding}, which cannot hold every text. "
                "Create one with ENCODING 'UTF8'."
            )

    def _take_write_lock(self, wait: float) -> None:
        """Each later statement sees all that the writers before it committed, the head included."""
        try:
            self._send(
                # Release 0.1.0 leaves pooled connections read-only. Only the server's own setting counts.
                "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; "
                "SET LOCAL default_transaction_read_only TO DEFAULT; "
                "SELECT set_config('transaction_read_only', current_setting('default_transaction_read_only'), true); "
                f"SET LOCAL lock_timeout = {max(1, int(wait * 1000))}; "
                # A laptop that falls asleep here must not hold up the fleet for ever.
                "SET LOCAL idle_in_transaction_session_timeout = '2min'; "
                # A server that is tuned for speed would confirm a commit that a crash can still take back.
                "SELECT set_config('synchronous_commit', 'on', true) "
                "WHERE current_setting('synchronous_commit') = 'off'; "
                f"SELECT pg_advisory_xact_lock({WRITE_LOCK})"
            )
        except BaseException:
            self._roll_back()
            raise

    def _commit(self) -> None:
        # This also fails after a statement that failed, where a bare COMMIT would roll back in silence.
        heads = self._send(f"SELECT seq, hash, ({_PURGED}) FROM head")
        try:
            self._send("COMMIT")
        except StoreBusy:
            raise StoreBusy(
                f"the store at {self.name} did not confirm this write, so it may or may not have been saved. "
                "Look before you repeat it.",
                code="commit_unknown",
            ) from None
        for head in heads:
            self._witness.saw(*head)

    def _roll_back(self) -> None:
        try:
            self.connection.rollback()
        except psycopg.Error:  # The server rolls back for a connection that is gone.
            self.close()

    def _reopen_if_lost(self) -> None:
        if not self._in_transaction and _is_lost(self.connection):
            self.close()
            self._open()

    def _send(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        """The rows of the last statement."""
        sql, self._unsent = self._unsent + sql, ""
        with self._explaining():
            cursor = self.connection.execute(_with_placeholders(sql), _bindable(parameters))
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description is not None else []

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (errors.UndefinedTable, errors.UndefinedColumn) as error:
            raise _NoSuchTable(str(self.damaged(_cause(error)))) from None
        except (errors.LockNotAvailable, errors.DeadlockDetected):
            raise StoreBusy(f"the store at {self.name} stays locked by another process. Try again.") from None
        except (
            errors.InsufficientPrivilege,
            errors.ReadOnlySqlTransaction,
            errors.FeatureNotSupported,
        ) as error:
            raise StoreReadOnly(
                f"the store at {self.name} refused: {_cause(error)}. Use the primary server, and a role with rights."
            ) from None
        except (psycopg.DataError, errors.ProgramLimitExceeded, UnicodeEncodeError) as error:
            raise KronicleError(
                f"the store at {self.name} cannot take this value: {_cause(error)}. Use shorter, plain text."
            ) from None
        except (psycopg.OperationalError, psycopg.InterfaceError) as error:
            raise self._unreachable(error) from None
        except psycopg.Error as error:
            raise (
                self._unreachable(error) if self.connection.closed else self.damaged(_cause(error))
            ) from None

    def _unreachable(self, error: Exception) -> StoreBusy:
        fix = "Check the server and the URL, then try again."
        if "password" in str(error):
            fix = "Put the password in ~/.pgpass or PGPASSWORD."
        elif "unsupported startup parameter" in str(error):
            fix = "A pooler cannot pass it on: take it out of the URL and PGOPTIONS, and use ALTER ROLE ... SET."
        return StoreBusy(f"the store at {self.name} cannot be reached: {_cause(error)}. {fix}")


def _options(url: str, name: str) -> dict[str, Any]:
    """libpq quotes what it cannot parse, and takes the rest of an unescaped password for a host's name."""
    try:
        given, shown = conninfo_to_dict(url), conninfo_to_dict(name)
        is_clear = shown == {key: value for key, value in given.items() if is_public_parameter(key)}
    except (psycopg.Error, UnicodeError):
        is_clear = False
    if not is_clear:
        raise KronicleError(  # Without its parameters: one that is not understood may be a password.
            f"the URL of {name.partition('?')[0]} is not valid. "
            "Check its parameters, and percent-encode any @ / ? % & in its password."
        )
    unless_set = {
        "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS),
        "target_session_attrs": os.environ.get("PGTARGETSESSIONATTRS", _PRIMARY),
    }
    return {**_DEFAULTS, **unless_set, **given, "client_encoding": "UTF8"}


def _place(options: dict[str, Any]) -> str:
    """Where the ledger is, however its URL is spelt and whatever that leaves to PGHOST or PGDATABASE."""
    defaults = {item.keyword.decode(): item.val for item in psycopg.pq.Conninfo.get_defaults()}
    return "\n".join(options.get(name) or os.fsdecode(defaults.get(name) or b"") for name in _PLACE)


def _is_lost(connection: psycopg.Connection[Any]) -> bool:
    """A server has nothing to say to an idle connection but goodbye."""
    if connection.closed:
        return True
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


def _with_placeholders(sql: str) -> str:
    return _LITERAL_OR_MARK.sub(lambda found: "%s" if found[0] == "?" else found[0], sql.replace("%", "%%"))


def _bindable(parameters: Sequence[object]) -> list[object]:
    return [int(value) if isinstance(value, bool) else value for value in parameters]


def _cause(error: Exception) -> str:
    return " ".join(str(error).partition("\n")[0].split()).rpartition("failed: ")[2].rstrip(".")
