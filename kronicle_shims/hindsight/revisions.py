"""What one event did to a document: who, from which source, and the difference."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kronicle_shims.gate.causes import changed, gone
from kronicle_shims.gate.change import Change, Origin, compare
from kronicle_shims.ledger import documents, history
from kronicle_shims.ledger.decisions import SAME, Decision
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.projection import VERSION_EVENTS
from kronicle_shims.ledger.purge import record
from kronicle_shims.ledger.tracked_files import DISK
from kronicle_shims.store.base import Store
from kronicle_shims.text.blocks import split
from kronicle_shims.text.display import escape_controls, safe
from kronicle_shims.text.view import whole_view

MISSING, UNTRACKED, RENAMED = (
    EventType.DOCUMENT_MISSING,
    EventType.DOCUMENT_UNTRACKED,
    EventType.DOCUMENT_RENAMED,
)
_STATE_WORDS: dict[str, str] = {MISSING: "missing", UNTRACKED: "untracked", RENAMED: "moved"}
STATE_EVENTS = tuple(_STATE_WORDS)
PURGED = "purged"
_MOST_DIFFS = 20


@dataclass
class Revision:
    """`what` is created, tracked, changed, restated (nothing to read), retracted, missing, restored, moved,
    untracked, or purged (no text is left). `purged` also says that a part of it was.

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
    purged: bool = False

    @property
    def is_first(self) -> bool:
        return self.revision == 1

    def describe(self) -> str:
        number = "" if self.revision is None else f"revision {self.revision}"
        partly = "partly purged" if self.purged and self.what != PURGED else ""
        return ", ".join(
            filter(None, (number, self.source and f"source: {self.source}", self.reason, partly))
        )

    def as_json(self) -> dict[str, object]:
        return {
            **{name: getattr(self, name) for name in ("what", "seq", "at", "revision")},
            "author": safe(self.author),
            "source": safe(self.source) or None,
            "reason": safe(self.reason) or None,
            "change_count": len(self.changes),
            "diff": _joined(self.changes),
            **({"purged": True} if self.purged else {}),
        }


class FirstSeen:
    """When a change on disk was first seen. A check decides first and chains afterwards, so its log is earlier."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        # By the hash of a text, or the slug of a file that was gone: the time, and the head of the chain then.
        self._seen: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for decision in decisions:
            texts = {now for _, now, shared, *_ in decision.compared if not shared and now != SAME}
            files = {slug for cause, slug, *_ in decision.blocked_by if cause == gone.NAME}
            for key in texts | files:
                self._seen[key].append((decision.at, decision.head_seq))

    def time_of(self, store: Store, event: Event) -> str:
        if event.actor_id != DISK or store.shared or "doc_id" not in event.payload:
            return event.occurred_at
        seen = self._seen.get(event.payload.get("markdown_hash") or event.payload.get("slug"), [])
        before = seen and history.newest_version(store, event.payload["doc_id"], event.seq - 1)
        return min(
            [event.occurred_at, *(at for at, head in seen if before and before.seq <= head < event.seq)]
        )


def of_event(store: Store, document: Document, event: Event) -> Revision:
    payload = event.payload
    found = Revision("", event.actor_id, event.seq, event.occurred_at, payload.get("revision"))
    found.reason, found.purged = str(payload.get("reason") or ""), event.is_purged
    if event.event_type in _STATE_WORDS:
        found.what = _STATE_WORDS[event.event_type]
        return found
    before = history.newest_version(store, document.doc_id, event.seq - 1)
    if record.has_no_text(event):
        found.what = PURGED
        return found
    if before and record.has_no_text(before):
        found.what, found.source, found.reason = "changed", _source(event), "the text before it was purged"
        return found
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
    elif event.event_type == EventType.DOCUMENT_REVISED:
        found.reason = _block_reason(store, event)
        if found.changes and all(change.is_removal for change in found.changes):
            found.what = "retracted"
    return found


def difference(document: Document, old: str, new: str) -> list[Change]:
    """What the gate would show to a reader of the whole of `old`."""
    view = whole_view(split(old, document.is_markdown))
    origin = Origin(changed.NAME, document.slug, document.path)
    return list(compare(view, new, document.is_markdown).changes(origin))


def state_events(store: Store, doc_id: str, after: int = 0) -> list[Event]:
    return [
        event for event in history.of_types(store, STATE_EVENTS, after) if event.payload["doc_id"] == doc_id
    ]


def document_of(store: Store, event: Event) -> Document | None:
    is_about_one = event.event_type in (*VERSION_EVENTS, *STATE_EVENTS)
    return documents.by_id(store, event.payload["doc_id"]) if is_about_one else None


def by(author: str) -> str:
    return "found on disk (author unknown)" if author == DISK else f"by {author}"


def _joined(changes: list[Change]) -> str:
    lines = [escape_controls(change.diff(max(300, 4000 // len(changes)))) for change in changes[:_MOST_DIFFS]]
    if len(changes) > _MOST_DIFFS:
        lines.append(f"[cut: {len(changes) - _MOST_DIFFS:,} more]")
    return "\n".join(lines)


def _came_between(store: Store, before: Event, event_type: str, version: Event) -> bool:
    between = history.of_types(store, [event_type], before.seq, version.seq - 1)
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
    event = history.next_block_ending(store, version.payload["doc_id"], version.seq)
    ending = event.payload if event else {}
    return str(ending.get("reason") or "") if ending.get("revision") == version.payload["revision"] else ""
