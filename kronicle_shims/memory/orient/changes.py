"""The events since a cursor, checked, and sorted into those that apply here and those that do not."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from kronicle_shims.gate.freezes import project_of
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import documents, proof
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event, EventType, Head
from kronicle_shims.ledger.integrity import verify_links
from kronicle_shims.memory.answers import excerpt
from kronicle_shims.memory.blocks.retracted import Screen
from kronicle_shims.memory.orient.fields import Integrity
from kronicle_shims.store.base import Store

ENDINGS = (EventType.BLOCK_SUPERSEDED, EventType.BLOCK_TOMBSTONED, EventType.DOCUMENT_MISSING)
MOST_EXAMINED = 20_000
_MOST_PROVEN = 500
# Only these are ever shown of a payload. The text of a fact that is held back is not among them.
_SHOWN = (
    "slug",
    "doc_slug",
    "title",
    "revision",
    "block_id",
    "successor_block_id",
    "reason",
    "content",
    "key",
)


@dataclass
class Happening:
    store: Store
    event: Event
    document: Document | None


@dataclass
class Period:
    """`here` is oldest first. `unexamined` events were older than all that could be looked at."""

    here: list[Happening] = field(default_factory=list)
    hidden_events: int = 0
    hidden_retractions: int = 0
    unexamined: int = 0
    integrity: Integrity = field(
        default_factory=lambda: Integrity(ok=True, events_checked=0, blocks_checked=0, problem=None, seq=None)
    )

    def fail(self, problem: str, seq: int | None) -> None:
        if self.integrity["ok"]:
            self.integrity.update({"ok": False, "problem": problem, "seq": seq})


def gather(period: Period, store: Store, scope: Scope, after: int, head: Head) -> None:
    first = max(after, head.seq - MOST_EXAMINED) + 1
    period.unexamined += first - 1 - after
    known: dict[str, Document | None] = {}
    created = []
    for event in _checked(period, store, first, head.seq):
        doc_id = event.payload.get("doc_id") if isinstance(event.payload, dict) else None
        if doc_id and doc_id not in known:
            known[doc_id] = documents.by_id(store, doc_id)
        document = known[doc_id] if doc_id else None
        if document and document.state == documents.UPSTREAM:
            continue
        if _applies(event, document, scope):
            period.here.append(Happening(store, event, document))
            if event.event_type == EventType.BLOCK_CREATED:
                created.append(event)
        else:
            period.hidden_events += 1
            period.hidden_retractions += event.event_type in ENDINGS
    _prove(period, store, created[-_MOST_PROVEN:])


def is_routine(happening: Happening) -> bool:
    """What a new document's put already says, or a retraction says better."""
    event = happening.event
    return event.event_type in ENDINGS or (
        event.event_type == EventType.BLOCK_CREATED and event.payload["revision"] == 1
    )


def entry(screen: Screen, happening: Happening) -> dict[str, Any]:
    event = happening.event
    payload = event.payload if isinstance(event.payload, dict) else {}
    shown = {name: payload[name] for name in _SHOWN if isinstance(payload.get(name), str | int)}
    if "content" in shown and "block_id" in shown and not screen.passes_id(shown["block_id"]):
        del shown["content"]
    return {
        "kind": "event",
        "seq": event.seq,
        "hash": event.this_hash,
        "event_type": excerpt(event.event_type),
        "actor_id": excerpt(event.actor_id),
        "occurred_at": event.occurred_at,
        "payload": {
            name: excerpt(value) if isinstance(value, str) else value for name, value in shown.items()
        },
        "rendered_via": "excerpt",
    }


def by_type(happenings: list[Happening]) -> dict[str, int]:
    return dict(Counter(excerpt(each.event.event_type) for each in happenings).most_common(20))


def rollups(happenings: list[Happening]) -> list[dict[str, Any]]:
    seqs: dict[str, list[int]] = {}
    for each in happenings:
        seqs.setdefault(excerpt(each.event.event_type), []).append(each.event.seq)
    return [
        {
            "kind": "volume_rollup",
            "event_type": event_type,
            "count": len(found),
            "first_seq": min(found),
            "last_seq": max(found),
            "sample": None,
            "rendered_via": "count",
        }
        for event_type, found in seqs.items()
    ]


def _checked(period: Period, store: Store, first: int, last: int) -> list[Event]:
    found: list[Event] = []
    try:
        with store.reading():
            for event, _ in verify_links.walk(store, first, last) if first <= last else ():
                found.append(event)
    except verify_links.ChainBroken as error:
        period.fail(error.mismatch.kind, error.mismatch.seq)
    period.integrity["events_checked"] += len(found)
    return found


def _prove(period: Period, store: Store, created: list[Event]) -> None:
    checked = proof.prove(store, [event.payload["block_id"] for event in created])
    period.integrity["blocks_checked"] += len(created)
    for event in created:
        block = checked.get(event.payload["block_id"])
        if not isinstance(block, proof.Proven):
            period.fail(block.problem if block else proof.ROW_DIFFERS, event.seq)


def _applies(event: Event, document: Document | None, scope: Scope) -> bool:
    if document:
        return scope.covers(document.project)
    has_project = event.event_type.startswith(("gate.", "fact.")) and event.payload.get("project")
    return not has_project or scope.covers(project_of(event))
