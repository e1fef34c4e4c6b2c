"""Comparing again, with the gate's own code, one read that a decision rested on."""

from dataclasses import dataclass, field

from kronicle_shims.gate.causes import changed, gone
from kronicle_shims.gate.change import Change
from kronicle_shims.gate.readers import GONE, UPSTREAM_SUFFIX, Reader
from kronicle_shims.hindsight import revisions
from kronicle_shims.hindsight.snapshot import FleetDecision
from kronicle_shims.ledger import documents, events, history
from kronicle_shims.ledger.decisions import EXCUSED, NO_FILE, NOT_COMPARED, SAME, Decision
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.integrity.repair_reads import REPAIR
from kronicle_shims.ledger.purge import record
from kronicle_shims.ledger.readers import reads
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.ledger.readers.reads import Read, Reliance
from kronicle_shims.store.base import Store
from kronicle_shims.text import moments

UNCHANGED, HARMLESS, PENDING, ADVISORY, UNKNOWN = "unchanged", "harmless", "pending", "advisory", "unknown"

# The `via`s that moved a read with nothing shown.
NOT_READING = (reads.ACK, reads.UNCHANGED, reads.SCOPE, REPAIR)


@dataclass
class Replayed:
    """`version` is what the read was compared with, if that was another. `since` led from the one to the other.

    `problem` says why the outcome is UNKNOWN.
    """

    reliance: Reliance
    outcome: str = UNCHANGED
    version: Event | None = None
    since: list[Event] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    problem: str = ""


def replay(store: Store, decision: Decision, read_id: int, now: str) -> Replayed | None:
    """None if the read is no longer in the log. `now` is what the decision logged for it."""
    logged = history.read_by_id(store, read_id)
    if not logged:
        return None
    found = Replayed(reliance_of(store, logged))
    if now == NO_FILE:
        _replay_gone(found, decision)
    elif now == NOT_COMPARED:
        found.outcome, found.problem = UNKNOWN, "it had other bytes, and the check was cut short"
    elif now == EXCUSED:
        found.outcome = HARMLESS
    elif now == SAME:
        _replay_same(found, decision)
    elif version := history.version_with(store, logged.doc_id, now, head_at(store, decision)):
        _replay_version(found, version, decision.at)
    else:
        found.outcome, found.problem = UNKNOWN, "the text that it was compared with was never recorded"
    if _is_spoiled_by_a_purge(found, decision):
        found.outcome, found.problem, found.changes = UNKNOWN, "the text was purged since", []
    if found.changes:
        found.outcome = ADVISORY if found.reliance.read.advisory else PENDING
    return found


def reliance_of(store: Store, read: Read) -> Reliance:
    document = documents.by_id(store, read.doc_id)
    if document is None:
        raise store.damaged(f"the document that entry {read.read_id} of the read log names is missing")
    return Reliance(store, read, events.get(store, read.seq), document)


def behind(reliance: Reliance, version: Event, at: str) -> list[Change]:
    """What was pending for the read's actor at that time, had the document been at that version."""
    document = revisions.document_of(reliance.store, version) or reliance.document
    reader, text = _reader_at(reliance, at), version.payload["markdown"]
    return list(changed.against(reader, reliance, reliance.read.path, text, document.is_markdown).changes)


def is_part(read: Read, document: Document) -> bool:
    """A recall is recorded as a read of some blocks, but a fact has only one."""
    return bool(read.view) and "fact" not in document.described


def head_at(store: Store, decision: Decision) -> int:
    """Where the chain stood. A decision logs that for its own machine's store; for another, times must do."""
    if decision.head_seq and not (store.shared or isinstance(decision, FleetDecision)):
        return decision.head_seq
    return history.seq_at(store, decision.at)


def _is_spoiled_by_a_purge(found: Replayed, decision: Decision) -> bool:
    """Markers can differ where the texts did not, and show nothing where a whole version went."""
    purged = [event for event in (found.reliance.version, found.version) if event and event.is_purged]
    was_logged = any(slug == found.reliance.document.slug for _, slug, *_ in decision.blocked_by)
    return bool(purged and found.changes) and (not was_logged or any(map(record.has_no_text, purged)))


def _replay_gone(found: Replayed, decision: Decision) -> None:
    reliance = found.reliance
    read, store = reliance.read, reliance.store
    last = history.newest_version(store, read.doc_id, head_at(store, decision)) or reliance.version
    states = revisions.state_events(store, read.doc_id, after=last.seq)
    found.since = [event for event in states if event.event_type != revisions.UNTRACKED][:1]
    reader = _reader_at(reliance, decision.at)
    found.changes = list(gone.because(reader, reliance, read.path, "was gone or unreadable").changes)


def _replay_same(found: Replayed, decision: Decision) -> None:
    """A file's bytes were not kept, but for a stored document the chain itself says what stood then."""
    reliance = found.reliance
    read, store = reliance.read, reliance.store
    version = reliance.version
    if not (read.path or store.shared or reliance.document.is_output):
        version = history.newest_version(store, read.doc_id, decision.head_seq) or version
    if version.payload["markdown_hash"] != reliance.version.payload["markdown_hash"]:
        _replay_version(found, version, decision.at)
    elif read.view and read.settled != GONE:
        found.changes = behind(reliance, version, decision.at)


def _replay_version(found: Replayed, version: Event, at: str) -> None:
    read, store = found.reliance.read, found.reliance.store
    found.outcome, found.version = HARMLESS, version
    found.changes = behind(found.reliance, version, at)
    if version.payload["doc_id"] == read.doc_id:
        found.since = list(history.versions(store, read.doc_id, read.seq, version.seq))


def _reader_at(reliance: Reliance, at: str) -> Reader:
    """The actor, with what it had been shown of this document's upstream by then."""
    store, actor_id = reliance.store, reliance.read.actor_id
    upstream = documents.by_slug(store, reliance.document.slug + UPSTREAM_SUFFIX)
    by_then = history.last_read_id(moments.parse_moment(at))
    read = history.newest_read(store, actor_id, upstream.doc_id, by_then) if upstream else None
    held = [reliance_of(store, read)] if read and read.via != reads.RETIRED else []
    return Reader(Actor(actor_id), actor_id, upstream=tuple(held))
