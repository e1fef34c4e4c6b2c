"""Changes, reads, decisions and operators' actions in order. Each source is streamed, newest first."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front.log import shown_command
from kronicle_shims.gate import approvals, freezes
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.hindsight import cleared_by, order, recompute, revisions
from kronicle_shims.hindsight.first_seen import Sightings
from kronicle_shims.hindsight.revisions import Revision, shown
from kronicle_shims.hindsight.snapshot import Archive, FleetDecision
from kronicle_shims.hindsight.why import decision_json
from kronicle_shims.ledger import actors, events, reads
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.documents import UPSTREAM, Document
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.integrity.repair_reads import REPAIR
from kronicle_shims.ledger.reads import Read
from kronicle_shims.memory.facts import held_back
from kronicle_shims.store.base import Store
from kronicle_shims.text import moments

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
)
_CONTROL_WORDS = {
    cleared_by.ACKNOWLEDGED: "ack",
    approvals.GRANTED: "approved",
    approvals.USED: "used approval",
    freezes.FROZE: "froze",
    freezes.THAWED: "thawed",
    held_back.HELD: "held fact",
    held_back.RELEASED: "released fact",
    held_back.DROPPED: "dropped fact",
}
_DECISION_WORDS: dict[str, str] = {Outcome.DENY: "refused", Outcome.WARN: "warned", Outcome.ALLOW: "allowed"}
_PAGE = 500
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
class Entry:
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
    sighted: bool = False  # A check saw this change before it was chained.

    def place(self) -> order.Place:
        moment = self.read.clock if self.read else moments.parse_moment(self.at)
        place = order.Place(moment, (_KINDS.index(self.kind), self.seq or 0))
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
            if not self.sighted:
                place.at[f"{chain} unseen"] = self.seq
        return place

    def as_json(self) -> dict[str, object]:
        return {
            **(self.revision.as_json() if self.revision else {}),
            **(decision_json(self.decision) if self.decision else {}),
            **{name: shown(getattr(self, name)) for name in ("at", "kind", "what", "subject", "detail")},
            "actor_id": shown(self.actor),
            "seq": self.seq,
            "doc_slug": self.document and shown(self.document.slug),
            "path": (self.document and self.document.path) or None,
        }


@dataclass
class Timeline:
    """Oldest first. `more` says that earlier entries were left out."""

    entries: list[Entry]
    more: bool


def timeline(archive: Archive, window: Window, sightings: Sightings, limit: int | None) -> Timeline:
    sources = [decided(archive, window)]
    for store in archive.stores:
        sources += [_chained(archive, store, window, sightings), _read(archive, store, window)]
    return _newest(sources, limit)


def overrides(archive: Archive, window: Window, limit: int) -> Timeline:
    """With an actor, those made by it or for it, and untracks, which concern every reader."""
    anyone = Window(window.since, window.until)
    sources = [_chained(archive, store, anyone, Sightings(()), _OVERRIDES) for store in archive.stores]

    def concerns(entry: Entry) -> bool:
        return entry.kind == CHANGE or window.actor in (None, entry.actor, *entry.made_for)

    return _newest([filter(concerns, source) for source in sources], limit)


def _newest(sources: Sequence[Iterator[Entry]], limit: int | None) -> Timeline:
    newest = [list(itertools.islice(source, None if limit is None else limit + 1)) for source in sources]
    entries = list(order.merged([[(entry.place(), entry) for entry in reversed(log)] for log in newest]))
    cut = 0 if limit is None else max(0, len(entries) - limit)
    return Timeline(entries[cut:], cut > 0)


def decided(archive: Archive, window: Window) -> Iterator[Entry]:
    """A script that could not start kronicle logs no actor, so its run may be anyone's."""
    for decision in archive.decisions():
        if (window.actor in (None, decision.actor_id) or not decision.actor_id) and window.holds(decision.at):
            what, command = outcome(decision), decision.command or "(any command)"
            notes = (decision.reason, archive.place(decision.target or decision.cwd), f"id {decision.id}")
            detail = ", ".join(filter(None, notes))
            yield Entry(decision.at, DECISION, decision.actor_id, what, command, detail, decision=decision)


def outcome(decision: Decision) -> str:
    if decision.reason in _UNCHECKED and decision.decision != Outcome.DENY:
        return RAN_UNCHECKED
    return _DECISION_WORDS.get(decision.decision, decision.decision)


def _moment(text: str | None, default: int) -> int:
    return default if text is None else min(moments.parse_moment(text), _NEVER)


def _chained(
    archive: Archive, store: Store, window: Window, sightings: Sightings, types: Sequence[str] = ()
) -> Iterator[Entry]:
    where = revisions.is_one_of(types) if types else "substr(event_type, 1, 6) <> 'block.'"
    where += " AND occurred_at BETWEEN ? AND ?" + " AND actor_id = ?" * bool(window.actor)
    # A change is chained a moment after the decision that saw it.
    span = (times.iso(window.since), times.iso(window.until + times.MINUTE))
    sql = f"SELECT seq FROM events WHERE {where} ORDER BY seq DESC"
    for (seq,) in store.stream(sql, (*span, *filter(None, [window.actor]))):
        event = events.get(store, seq)
        at, document = sightings.time_of(store, event), revisions.document_of(store, event)
        if not window.holds(at):
            continue
        if document is None:
            what = _CONTROL_WORDS.get(event.event_type, event.event_type)
            subject, detail = _control(archive, store, event)
            made_for = _listed(event, "actors") or [str(event.payload.get("actor") or "")]
            entry = Entry(at, CONTROL, event.actor_id, what, subject, detail, made_for=made_for)
        elif document.state != UPSTREAM:
            revision = revisions.of_event(store, document, event)
            label, detail = archive.label(document), revision.describe()
            entry = Entry(at, CHANGE, event.actor_id, revision.what, label, detail, document, revision)
        else:
            continue
        entry.seq, entry.shared, entry.sighted = seq, store.shared, at != event.occurred_at
        yield entry


def _control(archive: Archive, store: Store, event: Event) -> tuple[str, str]:
    """Nothing is taken from a payload that is not the gate's: a held fact's text must reach no agent."""
    payload, kind = event.payload, event.event_type
    if kind == cleared_by.ACKNOWLEDGED:
        names = ", ".join(archive.label_of_slug(store, slug) for slug in _listed(event, "documents"))
        subject = f"{names} for {', '.join(_listed(event, 'actors'))}" if names else "nothing was pending"
    elif kind in (approvals.GRANTED, approvals.USED):
        subject = f"{shown_command(payload['argv'])} for {payload['actor']}"
    elif kind == freezes.FROZE:
        freeze = freezes.Freeze.of(event)
        where = archive.place(freeze.project.root) if freeze.project else "everywhere"
        words = (
            ", ".join(freeze.commands) or "all commands",
            where,
            freeze.until and f"until {freeze.until}",
        )
        subject = " ".join(filter(None, words))
    elif kind == freezes.THAWED:
        ended = (events.get(store, seq) for seq in payload.get("ends", ()))
        subject = "; ".join(e.payload["reason"] for e in ended if e.event_type == freezes.FROZE)
    elif kind in (held_back.HELD, held_back.RELEASED, held_back.DROPPED):
        return f"held-{payload.get('held_seq', event.seq)}", ""
    else:
        return f"seq {event.seq}", ""
    approver = payload.get("approved_by")
    return subject, f"approved by {approver}" if approver else str(payload.get("reason") or "")


def _listed(event: Event, name: str) -> list[str]:
    found = event.payload.get(name)
    return list(map(str, found)) if isinstance(found, list) else []


def _read(archive: Archive, store: Store, window: Window) -> Iterator[Entry]:
    where = f"read_id BETWEEN ? AND ? AND (read_id <= ? OR {actors.HAS_CLOCK_NOTE}) AND via NOT IN (?, ?)"
    if window.actor:
        where += " AND actor_id = ?"
    page = f"read_id IN (SELECT read_id FROM read_log WHERE {where} ORDER BY read_id DESC LIMIT {_PAGE})"
    rest = (recompute.last_read_id(window.until), reads.UNCHANGED, reads.SCOPE, *filter(None, [window.actor]))
    last = recompute.last_read_id(_NEVER)
    while found := reads.history(store, page, (window.since * 1000, last, *rest)):
        for read in reversed(found):
            if window.holds(times.iso(read.at)) and not (read.via == reads.RETIRED and read.facet):
                yield _read_entry(archive, store, read)
        last = found[0].read_id - 1


def _read_entry(archive: Archive, store: Store, read: Read) -> Entry:
    reliance = recompute.reliance_of(store, read)
    document, number = reliance.document, f"revision {reliance.version.payload['revision']}"
    what, detail = {
        reads.ACK: ("was excused", f"from reading {number}"),
        REPAIR: ("must read again", "a repair could not tell what it had read"),
        reads.RETIRED: ("let go of", "no longer relies on it"),
    }.get(read.via, ("read", f"{'part of ' * recompute.is_part(read, document)}{number}, via {read.via}"))
    label = archive.label(document)
    return Entry(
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
