"""Which freezes stopped a command, and what let that command past them. A decision logs neither."""

import os
from collections.abc import Iterator, Sequence

from kronicle_shims import times
from kronicle_shims.gate import freezes
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.gate.freezes import Freeze
from kronicle_shims.gate.operator import approvals
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hindsight import recompute, same_command
from kronicle_shims.hindsight.cleared_by import Clearing
from kronicle_shims.hindsight.snapshot import Snapshot
from kronicle_shims.ledger import events, history
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.store.base import Store
from kronicle_shims.text import moments


def causes(
    snapshot: Snapshot, decision: Decision, relied: Sequence[Read], later: Sequence[Decision]
) -> Iterator[tuple[Freeze, Clearing | None]]:
    """`later` are the same actor's later decisions, oldest first."""
    scope = Scope(decision.target or decision.cwd)
    in_force = [
        (freeze, end)
        for store in snapshot.stores
        for freeze, end in _in_force_then(store, decision)
        if scope.covers(freeze.project)
    ]
    command = Command.of(same_command.words_of(decision), decision.cwd, os.environ)
    binding = [(freeze, end) for freeze, end in in_force if freezes.reaches(freeze, scope, command, relied)]
    approval = _next_approval(snapshot, decision, later)
    # One of them did stop it, though its alias or its folder may be gone by now.
    for freeze, end in binding or in_force:
        yield freeze, min(filter(None, (approval, end)), key=lambda found: found.at or "", default=None)


def approval_of(snapshot: Snapshot, decision: Decision) -> Clearing | None:
    """The last one that the actor had used by then."""
    # A check chains its own use after it has read the head.
    during = (times.iso(max(0, moments.parse_moment(decision.at) - times.MINUTE)), decision.at)
    for store in reversed(snapshot.stores):
        head = recompute.head_at(store, decision)
        if use := history.last_by(store, decision.actor_id, approvals.USED, head, during):
            grant = use
            while grant.event_type == approvals.USED and grant.payload.get("ends", [use.seq])[0] < grant.seq:
                grant = events.get(store, grant.payload["ends"][0])
            reason = str(grant.payload.get("reason") or "")
            return Clearing("approval", grant.actor_id, use.occurred_at, reason)
    return None


def _next_approval(snapshot: Snapshot, refusal: Decision, later: Sequence[Decision]) -> Clearing | None:
    """In warn mode, an approved command with something pending is logged as a warning."""
    for other in later:
        is_retry = (other.command, other.target) == (refusal.command, refusal.target)
        if is_retry and (other.reason == Reason.APPROVED or other.decision == Outcome.WARN):
            approval = approval_of(snapshot, other)
            return approval if approval != approval_of(snapshot, refusal) else None
    return None


def _in_force_then(store: Store, decision: Decision) -> Iterator[tuple[Freeze, Clearing | None]]:
    chained = history.of_types(store, (freezes.FROZE, freezes.THAWED))
    head = recompute.head_at(store, decision)
    before = [event for event in chained if event.seq <= head]
    ended = {seq for event in before for seq in event.payload.get("ends", ())}
    for event in before:
        if event.event_type == freezes.FROZE and event.seq not in ended:
            freeze = Freeze.of(event)
            if not freeze.until or freeze.until >= decision.at:
                yield freeze, _end_of(freeze, chained)


def _end_of(freeze: Freeze, chained: list[Event]) -> Clearing | None:
    for event in chained:
        is_in_time = not freeze.until or event.occurred_at < freeze.until
        if event.event_type == freezes.THAWED and freeze.seq in event.payload.get("ends", ()) and is_in_time:
            return Clearing("thaw", event.actor_id, event.occurred_at, str(event.payload.get("reason") or ""))
    return Clearing("expiry", "", freeze.until) if freeze.is_over else None
