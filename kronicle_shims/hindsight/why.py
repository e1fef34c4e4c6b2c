"""One decision, explained: what the actor had read, what had changed, and what cleared it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import decide
from kronicle_shims.gate.causes import derived, unread, worktree
from kronicle_shims.gate.causes.upstream import find as upstream
from kronicle_shims.gate.change import MOST_LISTED, Change, distinct
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.gate.refusal import shown_path
from kronicle_shims.hindsight import cleared_by, frozen_by, recompute, same_command
from kronicle_shims.hindsight.cleared_by import Clearing
from kronicle_shims.hindsight.recompute import Replayed
from kronicle_shims.hindsight.snapshot import FleetDecision, Snapshot, take_snapshot
from kronicle_shims.ledger import history
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.memory.session import Session
from kronicle_shims.text import moments
from kronicle_shims.text.display import safe

_NOT_FROM_VERSIONS: dict[str, str] = {
    Reason.FROZEN: "a freeze decided it, whatever had been read",
    Reason.BAD_POLICY: "a mistake in .kronicle.toml decided it, and that file is not kept",
    Reason.DAMAGED: "the store was damaged, so the command was NOT checked",
    Reason.GONE: "the store was gone, so the command was NOT checked",
    Reason.TIMED_OUT: "the check timed out, so the command was NOT checked",
    Reason.NOT_CHECKED: "kronicle was missing or failed, so the command was NOT checked",
}
_OTHER_CAUSES = {
    unread.NAME: "had to be read, and had not been",
    worktree.NAME: "differed from the copy that was read",
    upstream.NAME: "had changed upstream",
    derived.NAME: "was derived from text that had changed",
}


@dataclass
class KnownRead:
    """One read that the verdict rested on. If an ack or a harmless edit had moved it, `own` is the real one."""

    label: str
    replayed: Replayed
    own: Read | None
    own_revision: int | None
    waiver: Clearing | None

    def as_json(self) -> dict[str, object]:
        item, own = self.replayed, self.own
        read, version = item.reliance.read, item.reliance.version
        return {
            "actor_id": safe(read.actor_id),
            "doc_slug": safe(item.reliance.document.slug),
            "path": read.path or None,
            "revision": version.payload["revision"],
            "seq": version.seq,
            "author": safe(version.actor_id),
            "partial": recompute.is_part(read, item.reliance.document),
            "read_revision": self.own_revision,
            "read_at": own and times.iso(own.at),
            "via": own and own.via,
            "waived": self.waiver and self.waiver.as_json(),
            "outcome": item.outcome,
            "compared_seq": item.version and item.version.seq,
            "changed_by": [
                {
                    "author": safe(e.actor_id),
                    "at": e.occurred_at,
                    "seq": e.seq,
                    "revision": e.payload.get("revision"),
                }
                for e in item.since
            ],
        }


@dataclass
class Obstacle:
    """One thing that stopped the command, or would have in deny mode."""

    what: str
    cleared_by: Clearing | None

    def describe(self) -> str:
        return f"{self.what}: {self.cleared_by.describe() if self.cleared_by else 'not cleared since'}"

    def as_json(self) -> dict[str, object]:
        return {"what": safe(self.what), "cleared_by": self.cleared_by and self.cleared_by.as_json()}


@dataclass
class Explanation:
    """`recomputed` is None when the `limits` leave the verdict open.

    For a command that passed, `earlier` is the refusal that came before it, if there was one.
    """

    decision: Decision
    known: list[KnownRead] = field(default_factory=list)
    obstacles: list[Obstacle] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    recomputed: str | None = None
    earlier: "Explanation | None" = None

    @property
    def changes(self) -> list[Change]:
        return distinct(known.replayed.changes for known in self.known)

    @property
    def matches(self) -> bool | None:
        return None if self.recomputed is None else self.recomputed == self.decision.decision

    def as_json(self) -> dict[str, object]:
        return {
            **decision_json(self.decision),
            "recomputed": self.recomputed,
            "matches": self.matches,
            "limits": [safe(limit) for limit in self.limits],
            "reads": [known.as_json() for known in self.known],
            "pending": [change.as_json() for change in self.changes[:MOST_LISTED]],
            "obstacles": [obstacle.as_json() for obstacle in self.obstacles],
            "earlier": self.earlier and self.earlier.as_json(),
        }


def why(session: Session, decision_id: str | None = None) -> Explanation:
    """`decision_id` may be the start of one. Without it, the last decision."""
    with take_snapshot(session) as snapshot:
        decision = _find(snapshot, decision_id)
        later, earlier = _around(snapshot, decision)
        found = explain(snapshot, decision, later)
        if earlier and not was_stopped(decision):
            found.earlier = explain(snapshot, earlier[0], [*earlier[1:], decision, *later])
        found.limits += snapshot.notices
        return found


def explain(snapshot: Snapshot, decision: Decision, later: Sequence[Decision]) -> Explanation:
    """`later` are the same actor's later decisions, oldest first."""
    found = Explanation(decision)
    _replay_reads(snapshot, found)
    for known in found.known:
        item = known.replayed
        if item.outcome == recompute.PENDING or (
            item.outcome == recompute.UNKNOWN and _was_logged(item, decision)
        ):
            cleared = cleared_by.of_read(item, decision, later, snapshot.workspace.key)
            found.obstacles.append(Obstacle(known.label, cleared))
    _add_other_causes(snapshot, found)
    found.obstacles += _freezes(snapshot, found, later)
    if isinstance(decision, FleetDecision):
        found.limits.append("it was made on another machine, whose tracked files are not shared")
    blocked = any(known.replayed.outcome == recompute.PENDING for known in found.known)
    if decision.reason in _NOT_FROM_VERSIONS:
        found.limits.insert(0, _NOT_FROM_VERSIONS[decision.reason])
    elif blocked or not found.limits:
        found.recomputed = (
            decide.blocked(decision.mode, Reason.PENDING).decision if blocked else Outcome.ALLOW
        )
    return found


def was_stopped(decision: Decision) -> bool:
    return decision.decision != Outcome.ALLOW


def decision_json(decision: Decision) -> dict[str, object]:
    names = ("id", "at", "actor_id", "layer", "command", "cwd", "target", "decision", "reason", "mode")
    crossed = [safe(layer) for layer in decision.layers or [decision.layer]]
    return {**{name: safe(getattr(decision, name)) for name in names}, "layers": crossed}


def _find(snapshot: Snapshot, wanted: str | None) -> Decision:
    """The id of an earlier layer's check, which no view shows, finds that check alone."""
    alike: dict[str, Decision] = {}
    for decision in chain(same_command.folded(snapshot.decisions()), snapshot.decisions()):
        if wanted in (None, decision.id):
            return decision
        if wanted and decision.id.startswith(wanted):
            alike.setdefault(decision.id, decision)
    if len(alike) == 1:
        return alike.popitem()[1]
    if wanted is None:
        problem = "the gate has made no decision yet. Run a world-changing command, or `kronicle pulse`."
    elif alike:
        problem = f"{len(alike):,} decisions start with `{wanted}`. Give more of the id."
    else:
        problem = (
            f"there is no decision `{wanted[:80]}` in the last 90 days. See `kronicle shim log` for ids."
        )
    raise KronicleError(problem, code="unknown_decision")


def _around(snapshot: Snapshot, decision: Decision) -> tuple[list[Decision], list[Decision]]:
    """The actor's later decisions, and its earlier ones from the last refusal of the same work. Oldest first."""
    stream = (other for other in snapshot.decisions() if other.actor_id == decision.actor_id)
    later = list(takewhile(lambda other: other.id != decision.id, stream))[::-1]
    oldest = times.iso(max(0, moments.parse_moment(decision.at) - actors.LIVE_FOR))
    earlier = []
    for other in takewhile(lambda other: other.at >= oldest, stream):
        earlier.append(other)
        if was_stopped(other) and (other.target == decision.target or other.command == decision.command):
            return later, earlier[::-1]
    return later, []


def _replay_reads(snapshot: Snapshot, found: Explanation) -> None:
    for read_id, now, shared, *_ in found.decision.compared:
        store = snapshot.store(bool(shared))
        item = recompute.replay(store, found.decision, read_id, now) if store else None
        if item:
            found.known.append(known := _known(snapshot, item))
            limit = item.problem and f"{known.label}: {item.problem}"
        else:
            limit = (
                "a read is no longer in the log" if store else "some reads are in a shared store (--store)"
            )
        if limit and limit not in found.limits:
            found.limits.append(limit)
    found.known.sort(key=lambda known: (known.replayed.outcome == recompute.UNCHANGED, known.label))


def _known(snapshot: Snapshot, item: Replayed) -> KnownRead:
    store, read = item.reliance.store, item.reliance.read
    label = shown_path(read.path, snapshot.cwd) or item.reliance.document.slug
    if read.via not in recompute.NOT_READING:
        return KnownRead(label, item, read, item.reliance.version.payload["revision"], None)
    whose = (store, read.actor_id, read.doc_id)
    own = history.newest_read(*whose, read.read_id - 1, not_via=recompute.NOT_READING)
    ack = history.newest_read(*whose, read.read_id, via=reads.ACK)
    if ack and own and ack.read_id < own.read_id:
        ack = None
    revision = recompute.reliance_of(store, own).version.payload["revision"] if own else None
    return KnownRead(label, item, own, revision, cleared_by.of_entry(store, ack) if ack else None)


def _was_logged(item: Replayed, decision: Decision) -> bool:
    """Whether the log has it as a cause. A check that was cut short refuses without naming any."""
    named = [slug for _, slug, *_ in decision.blocked_by]
    return decision.reason == Reason.PENDING and (item.reliance.document.slug in named or not named)


def _add_other_causes(snapshot: Snapshot, found: Explanation) -> None:
    for cause, slug, shared, *_ in found.decision.blocked_by:
        if cause in _OTHER_CAUSES:
            store = snapshot.store(bool(shared))
            label = snapshot.label_of_slug(store, slug)
            cleared = cleared_by.of_other_cause(store, found.decision, cause, slug) if store else None
            found.obstacles.append(Obstacle(label, cleared))
            found.limits.append(f"{label} {_OTHER_CAUSES[cause]}, which the versions do not record")


def _freezes(snapshot: Snapshot, found: Explanation, later: Sequence[Decision]) -> Iterator[Obstacle]:
    decision = found.decision
    if decision.reason == Reason.FROZEN:
        relied = [known.replayed.reliance.read for known in found.known]
        for freeze, cleared in frozen_by.causes(snapshot, decision, relied, later):
            yield Obstacle(freeze.describe(), cleared)
    elif decision.reason == Reason.APPROVED and (approval := frozen_by.approval_of(snapshot, decision)):
        yield Obstacle("a freeze", approval)
