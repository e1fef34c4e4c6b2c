"""The reads table: what each actor knows of each document, and the log of how it came to know it."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from kronicle_shims import times
from kronicle_shims.front import jsonlite
from kronicle_shims.git.history import Position
from kronicle_shims.hashing import seal
from kronicle_shims.ledger import documents, events, retention
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.readers import actors
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.store.base import Row, Store, insert_sql, marks

RETIRED = "retired"  # The `via` of a log entry that ended a read.
SCOPE = "scope"  # The `via` of one that only follows the document, or the actor's read of it by another name.
ACK, UNCHANGED = "ack", "unchanged"  # The `via`s of reads that moved without their actor's doing.
POSITION = "head"  # The note that says where git's HEAD stood.
RELATED = (
    "related"  # The facet and `via` of what a recall showed as a weaker match. A change to it only warns.
)
_NAMED = "at "
COLUMNS = (
    *("actor_id", "doc_id", "facet", "read_id", "via", "seq", "event_hash", "view", "settled"),
    *("path", "root", "git_dir", "origin", "advisory", "notes"),
)
_READ_COLUMNS = ", ".join(f"r.{column}" for column in COLUMNS)


class Read:
    """An actor knows `view` of the version that event `seq` chained; "" is the whole of it.

    read_id   when it was recorded, in microseconds, but above every earlier id whatever the clock said
    facet     "" for the actor's own knowledge, or a `named_facet` for that by a further name of the file;
              RELATED; otherwise it names another reader's view that the actor answers for
    settled   a fingerprint (of a file) or hash (of a stored text) against which nothing is pending, or ""
    path      the file as it was opened, which may be a link; "" for a stored document
    root, git_dir, origin   the project in which it applies; all "" for everywhere
    advisory  a change to it only warns
    """

    def __init__(
        self,
        actor_id: str,
        doc_id: str,
        facet: str = "",
        read_id: int = 0,
        via: str = "",
        seq: int = 0,
        event_hash: str = "",
        view: str = "",
        settled: str = "",
        path: str = "",
        root: str = "",
        git_dir: str = "",
        origin: str = "",
        advisory: int = 0,
        notes: str = "",
    ) -> None:
        self.actor_id, self.doc_id, self.facet, self.read_id, self.via = actor_id, doc_id, facet, read_id, via
        self.seq, self.event_hash, self.view, self.settled, self.path = seq, event_hash, view, settled, path
        self.root, self.git_dir, self.origin, self.advisory, self.notes = (
            root,
            git_dir,
            origin,
            advisory,
            notes,
        )

    @property
    def at(self) -> int:
        """Where the id and the clock disagree, an id in the future came from a clock that was fast."""
        moment = self.read_id // 1000
        return self.clock if moment > times.now() else moment

    @property
    def clock(self) -> int:
        """What the clock said."""
        return int(self.note(actors.CLOCK_NOTE) or self.read_id // 1000)

    @property
    def is_own(self) -> bool:
        return not self.facet or self.facet.startswith(_NAMED)

    @property
    def is_related(self) -> bool:
        return self.facet == RELATED

    @property
    def is_whole(self) -> bool:
        """Its actor answers for the whole document, though it may not have caught up with all of it."""
        return not self.view or bool(self.note("whole"))

    @property
    def position(self) -> Position | None:
        """Of its checkout, when its actor was last behind on nothing in the file."""
        return Position(*noted) if (noted := self.note(POSITION)) else None

    def note(self, name: str) -> Any:
        return jsonlite.loads(self.notes).get(name) if self.notes else None

    def set_note(self, name: str, value: object) -> None:
        """None removes it."""
        notes = {**jsonlite.loads(self.notes or "{}"), name: value}
        kept = {name: value for name, value in notes.items() if value is not None}
        self.notes = jsonlite.dumps(kept) if kept else ""

    def row(self) -> Row:
        return tuple(getattr(self, column) for column in COLUMNS)


class Reliance(NamedTuple):
    """A read, the version that it was of, and the document as the ledger has it now."""

    store: Store
    read: Read
    version: Event
    document: Document


def named_facet(path: str) -> str:
    return _NAMED + path


def of_actor(store: Store, actor: Actor) -> list[Reliance]:
    """Everything that the actor relies on, each row checked. Call it in the snapshot that `actor` is from."""
    rows = store.query(
        f"SELECT {_READ_COLUMNS}, {events.EVENT_COLUMNS}, {documents.DOCUMENT_COLUMNS} FROM reads r "
        "LEFT JOIN events e ON e.seq = r.seq LEFT JOIN documents d ON d.doc_id = r.doc_id WHERE r.actor_id = ?",
        (actor.actor_id,),
    )
    event_start = len(COLUMNS)
    document_start = event_start + events.EVENT_COLUMNS.count(",") + 1
    if digest("0", [row[:event_start] for row in rows]) != actor.digest:
        raise store.damaged(f"the reads of {actor.actor_id} were altered or lost")
    found = []
    for row in rows:
        read = Read(*row[:event_start])
        version = events.checked(store, read.seq, row[event_start:document_start])
        if version.this_hash != read.event_hash:
            raise store.damaged(f"event seq {read.seq} is not the one that {actor.actor_id} read")
        found.append(Reliance(store, read, version, documents.checked(store, row[document_start:])))
    return found


def select(store: Store, where: str, parameters: Sequence[object] = ()) -> list[Read]:
    """Unchecked. Passing them to `change` cannot hide damage: the digest would still not add up."""
    return [
        Read(*row) for row in store.query(f"SELECT {_READ_COLUMNS} FROM reads r WHERE {where}", parameters)
    ]


def history(store: Store, where: str = "1 = 1", parameters: Sequence[object] = ()) -> list[Read]:
    """Entries of the log, oldest first."""
    rows = store.query(
        f"SELECT {_READ_COLUMNS}, seal FROM read_log r WHERE {where} ORDER BY read_id", parameters
    )
    for row in rows:
        if seal(row[:-1]) != row[-1]:
            raise store.damaged(f"entry {row[3]} of the read log was altered")
    return [Read(*row[:-1]) for row in rows]


def change(
    store: Store, actor_id: str, *, put: Sequence[Read] = (), retire: Sequence[Read] = (), active: bool = True
) -> None:
    """The only writer of reads. `put` replaces the read of the same document and facet, and gets a new id.

    `active` says that this is the actor's own doing, and so shows that it is at work.
    """
    with store.affecting(actor_id):
        actor = actors.get(store, actor_id)
        wanted = {(read.doc_id, read.facet): read for read in put}
        keys = wanted.keys() | {(read.doc_id, read.facet) for read in retire}
        old = [read for read in of_documents(store, actor_id, [key[0] for key in keys]) if _key(read) in keys]
        old_rows = [read.row() for read in old]
        ended = [read for read in old if _key(read) not in wanted]
        for read in ended:
            read.via = RETIRED
        _log(store, [*ended, *wanted.values()])
        new_rows = [read.row() for read in wanted.values()]
        store.execute_many(
            "DELETE FROM reads WHERE actor_id = ? AND doc_id = ? AND facet = ?", [row[:3] for row in old_rows]
        )
        store.execute_many(insert_sql("reads", COLUMNS), new_rows)
        actor.digest = digest(actor.digest, old_rows + new_rows)
        if active:
            actor.active_at, actor.ended = times.now(), 0
        actors.save(store, actor)
        _forget_old(store)


def move(
    store: Store, actor_id: str, via: str, *, put: Sequence[Read] = (), retire: Sequence[Read] = ()
) -> None:
    """`change`, for reads that follow their document because it was shown, waived or found to say the same."""
    for read in (*put, *retire):
        read.via = via
    change(store, actor_id, put=put, retire=retire, active=via not in (ACK, UNCHANGED))


def is_held(store: Store, read: Read) -> bool:
    """Nothing has replaced or ended it."""
    return bool(select(store, "read_id = ?", (read.read_id,)))


def rescope(store: Store, document: Document) -> None:
    """Everyone's reads of the document apply where it does now."""
    for read in select(store, "doc_id = ?", (document.doc_id,)):
        read.root, read.git_dir, read.origin = document.root, document.git_dir, document.origin
        read.via = SCOPE
        change(store, read.actor_id, put=[read], active=False)


def of_documents(store: Store, actor_id: str, doc_ids: Sequence[str]) -> list[Read]:
    unique, found = list(set(doc_ids)), []
    for start in range(0, len(unique), 500):
        some = unique[start : start + 500]
        found += select(store, f"actor_id = ? AND doc_id IN {marks(some)}", (actor_id, *some))
    return found


def digest(start: str, rows: Sequence[Row]) -> str:
    """Adds rows to a digest, or takes them out again."""
    total = int(start, 16)
    for row in rows:
        total ^= int(seal(row), 16)
    return f"{total:x}"


def _key(read: Read) -> tuple[str, str]:
    return read.doc_id, read.facet


def _log(store: Store, entries: Sequence[Read]) -> None:
    newest = store.query("SELECT max(read_id) FROM read_log")[0][0] or 0
    now = time.time_ns() // 1000
    clock = now // 1000 if (newest - now) // 1000 > times.SECOND else None
    for read_id, read in enumerate(entries, max(newest + 1, now)):
        read.read_id = read_id
        if clock or read.note(actors.CLOCK_NOTE):
            read.set_note(actors.CLOCK_NOTE, clock)
    rows = [read.row() for read in entries]
    store.execute_many(insert_sql("read_log", (*COLUMNS, "seal")), [(*row, seal(row)) for row in rows])


def _forget_old(store: Store) -> None:
    """Once a day. An actor that is still at work keeps all of its reads, however old."""
    today = str(times.now() // times.DAY)
    if store.meta("pruned_on") == today:
        return
    store.set_meta("pruned_on", today)
    before = retention.surely_past(store) - retention.KEPT_FOR
    idle = "active_at < ? AND NOT EXISTS (SELECT 1 FROM reads r WHERE r.actor_id = actors.actor_id AND read_id > ?)"
    for actor_id in store.query(f"SELECT actor_id FROM actors WHERE {idle}", (before, before * 1000)):
        store.execute("DELETE FROM reads WHERE actor_id = ?", actor_id)
        store.execute("DELETE FROM actors WHERE actor_id = ?", actor_id)
    # A decision of the last 90 days may have compared an older read, so an entry goes only once it has been
    # replaced for that long.
    store.execute(
        "DELETE FROM read_log WHERE read_id < ? AND (via = ? "
        "OR NOT EXISTS (SELECT 1 FROM actors a WHERE a.actor_id = read_log.actor_id) "
        "OR EXISTS (SELECT 1 FROM read_log n WHERE n.actor_id = read_log.actor_id AND n.doc_id = read_log.doc_id "
        "AND n.facet = read_log.facet AND n.read_id > read_log.read_id AND n.read_id < ?))",
        (before * 1000, RETIRED, before * 1000),
    )
