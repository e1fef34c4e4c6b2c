"""Changes, reads, decisions and operators' actions in order. Each source is streamed, newest first."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import freezes
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.gate.operator import approvals
from kronicle_shims.hindsight import cleared_by, order, recompute, revisions, same_command
from kronicle_shims.hindsight.revisions import FirstSeen, Revision
from kronicle_shims.hindsight.snapshot import FleetDecision, Snapshot
from kronicle_shims.hindsight.why import decision_json
from kronicle_shims.ledger import events, history
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.documents import UPSTREAM, Document
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.integrity.repair_reads import REPAIR
from kronicle_shims.ledger.readers import reads
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.memory.facts import held_back
from kronicle_shims.secrets.masking import shown_command
from kronicle_shims.store.base import Store
from kronicle_shims.text import moments
from kronicle_shims.text.display import count, safe

CHANGE, CONTROL, READ, DECISION = _KINDS = ("change", "control", "read", "decision")
RAN_UNCHECKED = "ran unchecked"
_UNCHECKED = (Reason.TIMED_OUT, Reason.NOT_CHECKED, Reason.GONE)
_OVERRIDES = (
    cleared_by.ACKNOWLEDGED,
    approvals.GRANTED,
    approvals.USED,
    freezes.THAWED,
    revisions.UNTRACKED,
    held_back.RELEASED,
    EventType.LEDGER_PURGED,
)
_CONTROL_WORDS: dict[str, str] = {
    cleared_by.ACKNOWLEDGED: "ack",
    approvals.GRANTED: "approved",
    approvals.USED: "used approval",
    freezes.FROZE: "froze",
    freezes.THAWED: "thawed",
    held_back.HELD: "held fact",
    held_back.RELEASED: "released fact",
    held_back.DROPPED: "dropped fact",
    EventType.LEDGER_PURGED: "purged",
}
_DECISION_WORDS: dict[str, str] = {Outcome.DENY: "refused", Outcome.WARN: "warned", Outcome.ALLOW: "allowed"}
_NEVER = 900 * 365 * times.DAY  # Not "now", since a fleet's clocks differ. Windows formats no date past 3000.


@dataclass
class Window:
    """Moments, both inclusive."""

    since: int
    until: int
    actor: str | None = None

    @classmethod
    def parse(cls, since: str | None, at: str | None, actor: str | None) -> "Window":
        window = cls(_moment(since, 0), _moment(at, _NEVER), actor)
        if window.since > window.until:
            raise KronicleError("--since is later than --at. Swap them.")
        if actor is not None and not (actor and actor.isprintable()):
            raise KronicleError("an actor's name is printable and not empty. Correct --actor.")
        return window

    def holds(self, at: str) -> bool:
        return self.since <= moments.parse_moment(at) <= self.until


@dataclass
class TimelineEntry:
    """`what` is a word or two, `subject` what it was done to, and `detail` the rest of the line."""

    at: str
    kind: str
    actor: str
    what: str
    subject: str
    detail: str = ""
    document: Document | None = None
    revision: Revision | None = None
    decision: Decision | None = None
    seq: int | None = None
    made_for: Sequence[str] = ()
    read: Read | None = None
    shared: bool = False
    seen_early: bool = False  # A check saw this change before it was chained.

    def place(self) -> order.Slot:
        moment = self.read.clock if self.read else moments.parse_moment(self.at)
        place = order.Slot(moment, (_KINDS.index(self.kind), self.seq or 0))
        chain, log = f"chain {self.shared}", f"reads {self.shared}"
        if self.read:
            place.at[log], place.after[chain] = self.read.read_id, self.read.seq
            place.likely_before[self.read.doc_id] = self.read.seq
            # A check compares all of its caller's reads, but for these.
            if self.read.via != reads.RETIRED and self.document and self.document.state != UPSTREAM:
                place.at[f"{log} {self.actor}"] = self.read.read_id
        elif self.decision:
            for read_id, _, shared in sorted(self.decision.compared, key=lambda row: row[0]):
                place.after[f"reads {shared}"] = place.before[f"reads {shared} {self.actor}"] = read_id
            if self.decision.head_seq and not isinstance(self.decision, FleetDecision):
                place.after[chain] = place.before[f"{chain} unseen"] = self.decision.head_seq
        elif self.seq:
            place.at[chain] = self.seq
            if self.document:
                place.at[self.document.doc_id] = self.seq
            if not self.seen_early:
                place.at[f"{chain} unseen"] = self.seq
        return place

    def as_json(self) -> dict[str, object]:
        return {
            **(self.revision.as_json() if self.revision else {}),
            **(decision_json(self.decision) if self.decision else {}),
            **{name: safe(getattr(self, name)) for name in ("at", "kind", "what", "subject", "detail")},
            "actor_id": safe(self.actor),
            "seq": self.seq,
            "doc_slug": self.document and safe(self.document.slug),
            "path": (self.document and self.document.path) or None,
        }


@dataclass
class Timeline:
    """Oldest first. `more` says that earlier entries were left out."""

    entries: list[TimelineEntry]
    more: bool


def timeline(snapshot: Snapshot, window: Window, first_seen: FirstSeen, limit: int | None) -> Timeline:
    sources = [decided(snapshot, window)]
    for store in snapshot.stores:
        sources += [_chained(snapshot, store, window, first_seen), _read(snapshot, store, window)]
    return _newest(sources, limit)


def overrides(snapshot: Snapshot, window: Window, limit: int) -> Timeline:
    """With an actor, those made by it or for it, and untracks, which concern every reader."""
    anyone = Window(window.since, window.until)
    sources = [_chained(snapshot, store, anyone, FirstSeen(()), _OVERRIDES) for store in snapshot.stores]

    def concerns(entry: TimelineEntry) -> bool:
        return entry.kind == CHANGE or window.actor in (None, entry.actor, *entry.made_for)

    return _newest([filter(concerns, source) for source in sources], limit)


def _newest(sources: Sequence[Iterator[TimelineEntry]], limit: int | None) -> Timeline:
    newest = [list(itertools.islice(source, None if limit is None else limit + 1)) for source in sources]
    entries = list(order.merged([[(entry.place(), entry) for entry in reversed(log)] for log in newest]))
    cut = 0 if limit is None else max(0, len(entries) - limit)
    return Timeline(entries[cut:], cut > 0)


def decided(snapshot: Snapshot, window: Window) -> Iterator[TimelineEntry]:
    """A script that could not start kronicle logs no actor, so its run may be anyone's."""
    for decision in same_command.folded(snapshot.decisions()):
        if (window.actor in (None, decision.actor_id) or not decision.actor_id) and window.holds(decision.at):
            what, command = outcome(decision), decision.command or "(any command)"
            notes = (decision.reason, snapshot.place(decision.target or decision.cwd), f"id {decision.id}")
            detail = ", ".join(filter(None, notes))
            yield TimelineEntry(
                decision.at, DECISION, decision.actor_id, what, command, detail, decision=decision
            )


def outcome(decision: Decision) -> str:
    if decision.reason in _UNCHECKED and decision.decision != Outcome.DENY:
        return RAN_UNCHECKED
    return _DECISION_WORDS.get(decision.decision, decision.decision)


def _moment(text: str | None, default: int) -> int:
    return default if text is None else min(moments.parse_moment(text), _NEVER)


def _chained(
    snapshot: Snapshot, store: Store, window: Window, first_seen: FirstSeen, types: Sequence[str] = ()
) -> Iterator[TimelineEntry]:
    # A change is chained a moment after the decision that saw it.
    span = (times.iso(window.since), times.iso(window.until + times.MINUTE))
    for event in history.events_between(store, *span, types, window.actor):
        at, document = first_seen.time_of(store, event), revisions.document_of(store, event)
        if not window.holds(at):
            continue
        if document is None:
            what = _CONTROL_WORDS.get(event.event_type, event.event_type)
            subject, detail = _control(snapshot, store, event)
            made_for = _listed(event, "actors") or [str(event.payload.get("actor") or "")]
            entry = TimelineEntry(at, CONTROL, event.actor_id, what, subject, detail, made_for=made_for)
        elif document.state != UPSTREAM:
            revision = revisions.of_event(store, document, event)
            label, detail = snapshot.label(document), revision.describe()
            entry = TimelineEntry(
                at, CHANGE, event.actor_id, revision.what, label, detail, document, revision
            )
        else:
            continue
        entry.seq, entry.shared, entry.seen_early = event.seq, store.shared, at != event.occurred_at
        yield entry


def _control(snapshot: Snapshot, store: Store, event: Event) -> tuple[str, str]:
    """Nothing is taken from a payload that is not the gate's: a held fact's text must reach no agent."""
    payload, kind = event.payload, event.event_type
    if kind == cleared_by.ACKNOWLEDGED:
        names = ", ".join(snapshot.label_of_slug(store, slug) for slug in _listed(event, "documents"))
        subject = f"{names} for {', '.join(_listed(event, 'actors'))}" if names else "nothing was pending"
    elif kind in (approvals.GRANTED, approvals.USED):
        subject = f"{shown_command(payload['argv'])} for {payload['actor']}"
    elif kind == freezes.FROZE:
        freeze = freezes.Freeze.of(event)
        where = snapshot.place(freeze.project.root) if freeze.project else "everywhere"
        words = (
            ", ".join(freeze.commands) or "all commands",
            where,
            freeze.until and f"until {freeze.until}",
        )
        subject = " ".join(filter(None, words))
    elif kind == freezes.THAWED:
        ended = (events.get(store, seq) for seq in payload.get("ends", ()))
        subject = "; ".join(e.payload["reason"] for e in ended if e.event_type == freezes.FROZE)
    elif kind == EventType.LEDGER_PURGED:
        subject = count(len(_listed(event, "cleaned")), "event")
    elif kind in (held_back.HELD, held_back.RELEASED, held_back.DROPPED):
        return f"held-{payload.get('held_seq', event.seq)}", ""
    else:
        return f"seq {event.seq}", ""
    approver = payload.get("approved_by")
    return subject, f"approved by {approver}" if approver else str(payload.get("reason") or "")


def _listed(event: Event, name: str) -> list[str]:
    found = event.payload.get(name)
    return list(map(str, found)) if isinstance(found, list) else []


def _read(snapshot: Snapshot, store: Store, window: Window) -> Iterator[TimelineEntry]:
    silent = (reads.UNCHANGED, reads.SCOPE)
    for read in history.reads_between(store, window.since, window.until, silent, window.actor):
        if window.holds(times.iso(read.at)) and not (read.via == reads.RETIRED and read.facet):
            yield _read_entry(snapshot, store, read)


def _read_entry(snapshot: Snapshot, store: Store, read: Read) -> TimelineEntry:
    reliance = recompute.reliance_of(store, read)
    document, number = reliance.document, f"revision {reliance.version.payload['revision']}"
    part = "part of " if recompute.is_part(read, document) else ""
    what, detail = {
        reads.ACK: ("was excused", f"from reading {number}"),
        REPAIR: ("must read again", "a repair could not tell what it had read"),
        reads.RETIRED: ("let go of", "no longer relies on it"),
    }.get(read.via, ("read", f"{part}{number}, via {read.via}"))
    label = snapshot.label(document)
    return TimelineEntry(
        times.iso(read.at),
        READ,
        read.actor_id,
        what,
        label,
        detail,
        document,
        seq=read.seq,
        read=read,
        shared=store.shared,
    )
