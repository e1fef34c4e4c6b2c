"""What one event did to a document: who, from which source, and the difference."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kronicle_shims.front.secrets.masking import mask
from kronicle_shims.gate.causes import changed
from kronicle_shims.gate.change import Change, Origin, compare
from kronicle_shims.ledger import documents, events
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.projection import VERSION_EVENTS
from kronicle_shims.ledger.tracked_files import DISK
from kronicle_shims.store.base import Store
from kronicle_shims.text.blocks import split
from kronicle_shims.text.display import escape_controls
from kronicle_shims.text.view import whole_view

MISSING, UNTRACKED, RENAMED = "document.missing", "document.untracked", "document.renamed"
_STATE_WORDS = {MISSING: "missing", UNTRACKED: "untracked", RENAMED: "moved"}
STATE_EVENTS = tuple(_STATE_WORDS)
_MOST_DIFFS = 20


@dataclass
class Revision:
    """`what` is created, tracked, changed, restated (nothing to read), retracted, missing, restored, moved
    or untracked.

    `seq` and `at` are None for a state of the file that the ledger has not seen yet.
    """

    what: str
    author: str
    seq: int | None = None
    at: str | None = None
    revision: int | None = None
    source: str = ""
    reason: str = ""
    changes: list[Change] = field(default_factory=list)

    @property
    def is_first(self) -> bool:
        return self.revision == 1

    def describe(self) -> str:
        number = "" if self.revision is None else f"revision {self.revision}"
        return ", ".join(filter(None, (number, self.source and f"source: {self.source}", self.reason)))

    def as_json(self) -> dict[str, object]:
        return {
            **{name: getattr(self, name) for name in ("what", "seq", "at", "revision")},
            "author": shown(self.author),
            "source": shown(self.source) or None,
            "reason": shown(self.reason) or None,
            "change_count": len(self.changes),
            "diff": _joined(self.changes),
        }


def of_event(store: Store, document: Document, event: Event) -> Revision:
    payload = event.payload
    found = Revision("", event.actor_id, event.seq, event.occurred_at, payload.get("revision"))
    found.reason = str(payload.get("reason") or "")
    if event.event_type in _STATE_WORDS:
        found.what = _STATE_WORDS[event.event_type]
        return found
    before = newest_version(store, document.doc_id, "seq < ?", event.seq)
    found.changes = difference(document, before.payload["markdown"] if before else "", payload["markdown"])
    found.what = "changed" if found.changes else "restated"
    found.source = _source(event)
    if before is None:
        found.what = "tracked" if payload.get("truth") == "disk" else "created"
    elif event.actor_id != DISK and document.path and _came_between(store, before, UNTRACKED, event):
        # Whoever takes a file up again is not the author of what happened to it meanwhile.
        found.what = "tracked"
    elif not found.changes and document.path and _came_between(store, before, MISSING, event):
        found.what = "restored"
    elif event.event_type == "document.revised":
        found.reason = _block_reason(store, event)
        if found.changes and all(change.is_removal for change in found.changes):
            found.what = "retracted"
    return found


def difference(document: Document, old: str, new: str) -> list[Change]:
    """What the gate would show to a reader of the whole of `old`."""
    view = whole_view(split(old, document.is_markdown))
    origin = Origin(changed.NAME, document.slug, document.path)
    return list(compare(view, new, document.is_markdown).changes(origin))


def newest_version(store: Store, doc_id: str, condition: str, *parameters: object) -> Event | None:
    sql = f"SELECT max(seq) FROM events WHERE version_of = ? AND {condition}"
    seq = store.query(sql, (doc_id, *parameters))[0][0]
    return events.get(store, seq) if seq else None


def state_events(store: Store, doc_id: str, after: int = 0) -> list[Event]:
    where = f"seq > ? AND {is_one_of(STATE_EVENTS)}"
    return [event for event in events.select(store, where, (after,)) if event.payload["doc_id"] == doc_id]


def document_of(store: Store, event: Event) -> Document | None:
    is_about_one = event.event_type in (*VERSION_EVENTS, *STATE_EVENTS)
    return documents.by_id(store, event.payload["doc_id"]) if is_about_one else None


def is_one_of(event_types: Iterable[str]) -> str:
    """An SQL condition, for the code's own constants only."""
    return f"event_type IN ({', '.join(map(repr, event_types))})"


def by(author: str) -> str:
    return "found on disk (author unknown)" if author == DISK else f"by {author}"


def shown(text: str) -> str:
    return escape_controls(mask(text))


def _joined(changes: list[Change]) -> str:
    lines = [escape_controls(change.diff(max(300, 4000 // len(changes)))) for change in changes[:_MOST_DIFFS]]
    return "\n".join(lines + [f"[cut: {len(changes) - _MOST_DIFFS:,} more]"] * (len(changes) > _MOST_DIFFS))


def _came_between(store: Store, before: Event, event_type: str, version: Event) -> bool:
    between = events.select(
        store, "seq > ? AND seq < ? AND event_type = ?", (before.seq, version.seq, event_type)
    )
    return version.payload["doc_id"] in [event.payload["doc_id"] for event in between]


def _source(event: Event) -> str:
    fact, source = event.payload.get("fact"), event.payload.get("source") or {}
    if isinstance(fact, dict):
        return str(fact.get("source") or "")
    if event.payload.get("truth") == "disk":  # A tracked file is its own source.
        return ""
    commit = (source.get("git") or {}).get("commit")
    return str(source.get("path") or "") + (f" at commit {str(commit)[:12]}" if commit else "")


def _block_reason(store: Store, version: Event) -> str:
    """The reason for a revision is chained with the blocks that it ended."""
    sql = "SELECT min(ended_seq) FROM blocks WHERE doc_id = ? AND ended_seq > ?"
    seq = store.query(sql, (version.payload["doc_id"], version.seq))[0][0]
    ending = events.get(store, seq).payload if seq else {}
    return str(ending.get("reason") or "") if ending.get("revision") == version.payload["revision"] else ""
