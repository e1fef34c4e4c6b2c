"""Facts that are held back. Until it is released, one is only an event: no document, so nothing can serve it."""

from dataclasses import dataclass

from kronicle_shims.gate.freezes import project_of
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import chain, history
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.memory.answers import TypedDict
from kronicle_shims.memory.facts import stored_facts
from kronicle_shims.memory.facts.stored_facts import Statement
from kronicle_shims.store.base import Store

HELD, RELEASED, DROPPED = EventType.FACT_HELD, EventType.FACT_RELEASED, EventType.FACT_DROPPED


class HeldBack(TypedDict):
    """Nothing that its author chose is here, except a key that was checked."""

    id: str
    key: str
    seq: int
    why: str


@dataclass
class Held:
    seq: int
    author: str
    why: str
    statement: Statement

    @property
    def id(self) -> str:
        return f"held-{self.seq}"

    @property
    def key(self) -> str:
        return self.statement.fact["key"]

    def as_json(self) -> HeldBack:
        return {"id": self.id, "key": self.key, "seq": self.seq, "why": self.why}


def hold(store: Store, statement: Statement, why: str, actor: str) -> Held:
    """Saying it again holds nothing more. Needs the write lock."""
    project = statement.project and statement.project.as_known(to_fleet=store.shared)
    for held in waiting(store):
        other = held.statement
        is_same = (held.key, stored_facts.gist(other.text)) == (
            statement.fact["key"],
            stored_facts.gist(statement.text),
        )
        if is_same and (other.project and other.project.root) == (project and project.root):
            return held
    payload = {
        "text": statement.text,
        "fact": statement.fact,
        "project": project and project.as_json(),
        "why": why,
    }
    return Held(chain.append(store, actor, [(HELD, payload)]).seq, actor, why, statement)


def end(store: Store, held: Held, how: str, actor: str) -> None:
    chain.append(store, actor, [(how, {"held_seq": held.seq, "key": held.key})])


def waiting(store: Store, scope: Scope | None = None) -> list[Held]:
    """Oldest first."""
    found = history.of_types(store, [HELD, RELEASED, DROPPED])
    ended = {event.payload["held_seq"] for event in found if event.event_type != HELD}
    held = [_held(event) for event in found if event.event_type == HELD and event.seq not in ended]
    return [each for each in held if scope is None or scope.covers(each.statement.project)]


def named(store: Store, scope: Scope, name: str) -> list[Held]:
    """An id names one in any project."""
    key = stored_facts.as_key(name)
    return [
        held
        for held in waiting(store)
        if held.id == key or (held.key == key and scope.covers(held.statement.project))
    ]


def _held(event: Event) -> Held:
    payload = event.payload
    statement = Statement(payload["text"], payload["fact"], project_of(event))
    return Held(event.seq, event.actor_id, payload["why"], statement)
