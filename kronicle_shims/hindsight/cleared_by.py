"""What ended a refusal: a read, an ack, a revert or an untrack. For what ends a freeze, see `frozen_by`."""

from collections.abc import Sequence
from dataclasses import dataclass

from kronicle_shims import times
from kronicle_shims.front.identity import USER
from kronicle_shims.gate import readers
from kronicle_shims.gate.causes.upstream import find as upstream
from kronicle_shims.gate.readers import GONE, UPSTREAM_SUFFIX, Reader
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hindsight import recompute, revisions
from kronicle_shims.hindsight.recompute import Replayed
from kronicle_shims.ledger import decisions, documents, history
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.integrity.repair_reads import REPAIR
from kronicle_shims.ledger.readers import reads
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.ledger.tracked_files import DISK
from kronicle_shims.store.base import Store
from kronicle_shims.text import moments
from kronicle_shims.text.display import safe

ACKNOWLEDGED = EventType.GATE_ACKNOWLEDGED
_WORDS = {
    "read": "read {by}",
    "ack": "waived with an ack {by}",
    "revert": "reverted, {by}",
    "untrack": "untracked {by}",
    "thaw": "thawed {by}",
    "approval": "passed once, approved {by}",
    "expiry": "expired",
}


@dataclass
class Clearing:
    """`at` is None for a revert that no command has come across yet. `detail` is a reason, or a read's `via`."""

    how: str
    by: str
    at: str | None
    detail: str = ""

    def describe(self) -> str:
        when = f" at {self.at}" if self.at else ""
        detail = f" ({self.detail})" if self.detail else ""
        return _WORDS[self.how].format(by=revisions.by(self.by)) + when + detail

    def as_json(self) -> dict[str, object]:
        return {
            "how": self.how,
            "by": safe(self.by) or None,
            "at": self.at,
            "detail": safe(self.detail) or None,
        }


def of_read(item: Replayed, decision: Decision, later: Sequence[Decision], key: bytes) -> Clearing | None:
    """The first thing that left nothing pending. `later` are the same actor's later decisions, oldest first."""
    store, entry, check = item.reliance.store, _by_reading(item, decision), _by_later_check(item, later)
    # A check that compared the old read came before whatever replaced it.
    if check and entry and entry.actor_id != item.reliance.read.actor_id and times.iso(entry.at) < check.at:
        check = None
    version = _by_version(item, decision)
    if version and (version.seq <= recompute.head_at(store, check) if check else _precedes(version, entry)):
        return Clearing("revert", version.actor_id, version.occurred_at)
    if check:
        return Clearing("revert", DISK, check.at)
    return of_entry(store, entry) if entry else _by_present_file(item, decision, key)


def of_other_cause(store: Store, decision: Decision, cause: str, slug: str) -> Clearing | None:
    """For an unread file, an upstream change or a note's source, the next read is all there is to go by."""
    document = documents.by_slug(store, slug + UPSTREAM_SUFFIX if cause == upstream.NAME else slug)
    known = max((read_id for read_id, _, shared in decision.compared if shared == store.shared), default=0)
    then, head = moments.parse_moment(decision.at), recompute.head_at(store, decision)
    for entry in _reads_after(store, document.doc_id, [decision.actor_id], known) if document else []:
        if entry.via != reads.UNCHANGED and (entry.seq > head or entry.at >= then):
            return of_entry(store, entry)
    return None


def of_entry(store: Store, entry: Read) -> Clearing:
    """Who moved a read, and why."""
    at = times.iso(entry.at)
    if entry.via == reads.UNCHANGED:
        return Clearing("revert", DISK, at)
    if entry.via in (reads.ACK, reads.RETIRED) and (event := _override_of(store, entry)):
        how = "ack" if event.event_type == ACKNOWLEDGED else "untrack"
        return Clearing(how, event.actor_id, at, str(event.payload.get("reason") or ""))
    if entry.via == reads.ACK:
        return Clearing("ack", "an operator", at)
    if entry.via != reads.RETIRED:
        return Clearing("read", entry.actor_id, at, entry.via)
    # A read that passes to another file, as when its worktree is gone, is logged just after its end.
    heir = history.read_by_id(store, entry.read_id + 1)
    return Clearing(
        "read", entry.actor_id, at, heir.via if heir and heir.via != reads.RETIRED else "told that it is gone"
    )


def _precedes(version: Event, entry: Read | None) -> bool:
    """An entry that ends a read names no version of its own, so there the times must do."""
    if entry and (entry.via == reads.RETIRED or entry.settled == GONE):
        return version.occurred_at < times.iso(entry.at)
    return entry is None or version.seq <= entry.seq


def _by_reading(item: Replayed, decision: Decision) -> Read | None:
    store, read = item.reliance.store, item.reliance.read
    # A caller without identity clears, for itself, the reads of those that it could be.
    readers = [read.actor_id, decision.actor_id] if decision.actor_id.startswith(USER) else [read.actor_id]
    for entry in _reads_after(store, read.doc_id, readers, read.read_id):
        if entry.via == reads.RETIRED or entry.settled == GONE:
            if entry.facet == read.facet or entry.actor_id != read.actor_id:
                return entry
            continue
        reliance = recompute.reliance_of(store, entry)
        newer = item.version if item.version and item.version.seq > entry.seq else reliance.version
        if not recompute.behind(reliance, newer, times.iso(entry.at)):
            return entry
    return None


def _reads_after(store: Store, doc_id: str, readers: Sequence[str], read_id: int) -> list[Read]:
    return history.reads_after(store, doc_id, readers, read_id, not_via=(reads.SCOPE, REPAIR))


def _by_version(item: Replayed, decision: Decision) -> Event | None:
    store, read = item.reliance.store, item.reliance.read
    after = max(
        read.seq, item.version.seq if item.version and store.shared else recompute.head_at(store, decision)
    )
    for version in history.versions(store, read.doc_id, after):
        if not recompute.behind(item.reliance, version, version.occurred_at):
            return version
    return None


def _by_later_check(item: Replayed, later: Sequence[Decision]) -> Decision | None:
    """A file that is back to the bytes that were read is not chained again, so only a decision tells."""
    entry = [item.reliance.read.read_id, decisions.SAME, item.reliance.store.shared]
    return next((decision for decision in later if entry in decision.compared), None)


def _by_present_file(item: Replayed, decision: Decision, key: bytes) -> Clearing | None:
    read = item.reliance.read
    reader = Reader(Actor(read.actor_id), read.actor_id)
    is_back = read.path and readers.probe(reader, item.reliance, Scope(decision.target), key).unchanged
    return Clearing("revert", DISK, None) if is_back else None


def _override_of(store: Store, entry: Read) -> Event | None:
    """An ack is chained just after the reads that it moves, and an untrack just before."""
    near = (times.iso(entry.clock - 5 * times.SECOND), times.iso(entry.clock + times.MINUTE))
    document = documents.by_id(store, entry.doc_id)
    slug = document.slug.removesuffix(UPSTREAM_SUFFIX) if document else ""
    for event in reversed(list(history.events_between(store, *near, (ACKNOWLEDGED, revisions.UNTRACKED)))):
        payload, lag = event.payload, moments.parse_moment(event.occurred_at) - entry.clock
        if event.event_type == revisions.UNTRACKED:
            if entry.via == reads.RETIRED and lag <= 0 and payload["doc_id"] == entry.doc_id:
                return event
        elif (
            lag >= 0 and entry.actor_id in payload.get("actors", ()) and slug in payload.get("documents", ())
        ):
            return event
    return None
