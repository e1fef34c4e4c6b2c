"""The actors table: who has read something, whether it is still at work, and a digest of its reads."""

from collections.abc import Sequence
from typing import Any

from kronicle_shims import times
from kronicle_shims.front import jsonlite
from kronicle_shims.hashing import seal
from kronicle_shims.store.base import Row, Store

LIVE_FOR = 12 * times.HOUR
CLOCK_NOTE = "clock"  # On a read whose id is ahead of the clock: what the clock said.
HAS_CLOCK_NOTE = f"replace(notes, '\"{CLOCK_NOTE}\":', '') <> notes"
COLUMNS = ("actor_id", "host", "active_at", "ended", "expects", "notes", "digest")
_SELECT = f"SELECT {', '.join(COLUMNS)}, seal FROM actors"


class Actor:
    """`expects` and `notes` are JSON objects or "". `digest` is the XOR of the seals of its reads."""

    def __init__(
        self,
        actor_id: str,
        host: str = "",
        active_at: int = 0,
        ended: int = 0,
        expects: str = "",
        notes: str = "",
        digest: str = "0",
    ) -> None:
        self.actor_id, self.host, self.active_at, self.ended = actor_id, host, active_at, ended
        self.expects, self.notes, self.digest = expects, notes, digest

    def note(self, name: str) -> Any:
        return jsonlite.loads(self.notes or "{}").get(name)

    def set_note(self, name: str, value: object) -> None:
        self.notes = jsonlite.dumps({**jsonlite.loads(self.notes or "{}"), name: value})

    def row(self) -> Row:
        values = tuple(getattr(self, column) for column in COLUMNS)
        return (*values, seal(values))


def get(store: Store, actor_id: str) -> Actor:
    """An actor that the store has never seen has `active_at` 0."""
    row = store.one(f"{_SELECT} WHERE actor_id = ?", (actor_id,))
    return _checked(store, row) if row else Actor(actor_id)


def save(store: Store, actor: Actor) -> None:
    """For an actor got inside the same write transaction."""
    with store.affecting(actor.actor_id):
        store.upsert("actors", (*COLUMNS, "seal"), actor.row())


def touch(store: Store, actor_id: str, wait: float) -> None:
    with store.writing(wait):
        actor = get(store, actor_id)
        actor.active_at = times.now()
        save(store, actor)


def live(store: Store) -> list[Actor]:
    """Those that have not ended, and were active lately."""
    since = times.now() - LIVE_FOR
    found = {row[0]: _checked(store, row) for row in store.query(f"{_SELECT} WHERE active_at > ?", (since,))}
    # Asking the reads too means that no damage to an actor's row can hide it.
    for (actor_id,) in store.query(
        "SELECT DISTINCT actor_id || '' FROM reads WHERE read_id > ?", (since * 1000,)
    ):
        if actor_id not in found:
            found[actor_id] = get(store, actor_id)
    # A read under a slow clock sets `active_at` back, but never its own id.
    sql = f"SELECT actor_id FROM reads WHERE read_id BETWEEN ? AND ? AND {HAS_CLOCK_NOTE}"
    slow = {row[0] for row in store.query(sql, (since * 1000 + 1, times.now() * 1000))}
    return [a for a in found.values() if (a.active_at > since or a.actor_id in slow) and not a.ended]


def everyone(store: Store) -> list[Actor]:
    return [_checked(store, row) for row in store.query(_SELECT)]


def _checked(store: Store, row: Sequence[Any]) -> Actor:
    if seal(tuple(row[:-1])) != row[-1]:
        raise store.damaged(f"the row of actor {row[0]} was altered")
    return Actor(*row[:-1])
