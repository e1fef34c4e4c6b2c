"""Checking each actor's reads against its digest, the read log and the chain."""

from dataclasses import dataclass

from kronicle_shims.errors import StoreDamaged
from kronicle_shims.front import jsonlite
from kronicle_shims.hashing import seal
from kronicle_shims.ledger.integrity.differences import WrongRows
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.store.base import Row, Store, insert_sql

LOG_COLUMNS = (*reads.COLUMNS, "seal")


@dataclass
class Witnesses:
    """Three records of what one actor has read, which should agree."""

    actor_id: str
    actor: Actor | None  # None if its row is gone or altered.
    has_row: bool
    held: list[Read]  # In the reads table.
    logged: list[Read]  # What the whole entries of the log add up to.
    spoiled: list[int]  # The ids of the other entries.

    @property
    def proven(self) -> list[Read] | None:
        """The reads on which two of the three agree."""
        held, logged = digest(self.held), digest(self.logged)
        if self.actor is None:
            return self.held if held == logged else None
        return {logged: self.logged, held: self.held}.get(self.actor.digest)


def check(store: Store) -> WrongRows:
    found = WrongRows()
    try:
        for actor_id in actor_ids(store):
            _check_actor(store, witnesses(store, actor_id), found)
    except StoreDamaged:
        found.add("reads", "", "", "the database cannot read the table")
    return found


def require_whole(store: Store) -> None:
    if problems := check(store).first:
        raise store.damaged(str(problems[0]))


def actor_ids(store: Store) -> list[str]:
    sql = " UNION ".join(f"SELECT actor_id FROM {table}" for table in ("actors", "reads", "read_log"))
    return [row[0] for row in store.query(sql)]


def witnesses(store: Store, actor_id: str) -> Witnesses:
    row = actor_row(store, actor_id)
    actor = Actor(*row[:-1]) if row and is_sealed(row) else None
    held = reads.select(store, "actor_id = ?", (actor_id,))
    return Witnesses(actor_id, actor, row is not None, held, *replay_log(store, actor_id))


def actor_row(store: Store, actor_id: str) -> Row | None:
    return store.one(f"SELECT {', '.join(actors.COLUMNS)}, seal FROM actors WHERE actor_id = ?", (actor_id,))


def replay_log(store: Store, actor_id: str) -> tuple[list[Read], list[int]]:
    """The reads that the log leaves the actor with, and the ids of the entries that were altered."""
    newest: dict[tuple[str, str], Read] = {}
    spoiled = []
    sql = f"SELECT {', '.join(LOG_COLUMNS)} FROM read_log WHERE actor_id = ? ORDER BY read_id"
    for row in store.stream(sql, (actor_id,)):
        read = Read(*row[:-1])
        if is_sealed(row):
            newest[read.doc_id, read.facet] = read
        else:
            spoiled.append(read.read_id)
    return [read for read in newest.values() if read.via != reads.RETIRED], spoiled


def replace(store: Store, actor: Actor, held: list[Read]) -> None:
    """Makes these the actor's reads, with the ids that they have: each keeps its place in time."""
    store.execute("DELETE FROM reads WHERE actor_id = ?", (actor.actor_id,))
    store.execute_many(insert_sql("reads", reads.COLUMNS), [read.row() for read in held])
    actor.digest = digest(held)
    actors.save(store, actor)


def log(store: Store, read: Read) -> None:
    """Enters a read that already has its id."""
    store.execute(insert_sql("read_log", LOG_COLUMNS), (*read.row(), seal(read.row())))


def is_in_chain(store: Store, read: Read) -> bool:
    sql = "SELECT 1 FROM events WHERE seq = ? AND this_hash = ? AND version_of = ?"
    return store.one(sql, (read.seq, read.event_hash, read.doc_id)) is not None


def is_well_formed(actor: Actor) -> bool:
    """Whether a check could load its `expects` and `notes`."""
    try:
        expects, _ = (dict(jsonlite.loads(text or "{}")) for text in (actor.expects, actor.notes))
        places = [place for group in expects.get("groups", ()) for place in group]
    except (ValueError, TypeError, AttributeError):
        return False
    return all(isinstance(place, list) and list(map(type, place)) == [str, str] for place in places)


def digest(held: list[Read]) -> str:
    return reads.digest("0", [read.row() for read in held])


def is_sealed(row: Row) -> bool:
    return bool(seal(tuple(row[:-1])) == row[-1])


def _check_actor(store: Store, seen: Witnesses, found: WrongRows) -> None:
    name, proven = seen.actor_id, seen.proven
    if seen.actor is None and (seen.has_row or seen.held or seen.logged):
        found.add("actors", name, "", "was altered" if seen.has_row else "is missing")
    if proven is None or digest(seen.held) != digest(proven):
        found.add("reads", name, "", "were altered or lost")
    elif seen.spoiled or digest(seen.logged) != digest(proven):
        found.add("read_log", name, "", "entries were altered or lost")
    for read in proven or ():
        if not is_in_chain(store, read):
            found.add(
                "reads", name, "seq", f"the chain does not hold the version that it read at seq {read.seq}"
            )
