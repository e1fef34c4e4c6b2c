"""The sentences of an explanation, for the terminal and the page alike. The caller masks and escapes them."""

from kronicle_shims import times
from kronicle_shims.hindsight import recompute, revisions
from kronicle_shims.hindsight.why import Explanation, KnownRead
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.events import Event

MISMATCH = (
    "The log or the ledger may have been altered, or another kronicle decided. See `kronicle verify-chain`."
)
_MOST_STEPS = 5
_OUTCOMES = {
    recompute.HARMLESS: "nothing that it had read changed",
    recompute.ADVISORY: "that only warns",
}


def reading(known: KnownRead, decision: Decision) -> str:
    read, own = known.replayed.reliance.read, known.own
    whose = "" if read.actor_id == decision.actor_id else f" (the read of {read.actor_id})"
    if own is None:
        return f"{known.label}{whose}: no read of its own is in the log"
    part = "part of " if recompute.is_part(own, known.replayed.reliance.document) else ""
    return (
        f"{known.label}{whose}: {part}revision {known.own_revision}, at {times.iso(own.at)} (via {own.via})"
        + ("; text of it was purged since" if known.replayed.reliance.version.is_purged else "")
    )


def since(known: KnownRead, decision: Decision) -> str:
    """What had become of the document by the time of the decision."""
    item = known.replayed
    steps = [_step(event, decision) for event in item.since[-_MOST_STEPS:]]
    if len(item.since) > _MOST_STEPS:
        steps.insert(0, f"{len(item.since) - _MOST_STEPS:,} earlier revisions")
    if not steps and item.version:
        steps = [
            f"it had the text of {item.version.payload['slug']} revision {item.version.payload['revision']}"
        ]
    if not steps and item.changes:
        steps = [item.changes[0].origin.note or "part of it was still unread"]
    moved_to = item.reliance.version.payload["revision"]
    if known.waiver:
        steps.insert(0, f"revision {moved_to} {known.waiver.describe()}")
    elif known.own_revision not in (None, moved_to):
        steps.insert(0, f"revision {moved_to}, in which {_OUTCOMES[recompute.HARMLESS]}")
    return "; ".join(filter(None, [*steps, item.problem, _OUTCOMES.get(item.outcome)])) or "unchanged"


def verdict(found: Explanation) -> str:
    limits = "; ".join(found.limits)
    if found.recomputed is None:
        return f"not possible: {limits}."
    logged = "as logged" if found.matches else f"which DIFFERS from the logged {found.decision.decision}"
    return f"{found.recomputed}, {logged}." + (f" Left out: {limits}." if limits else "")


def _step(event: Event, decision: Decision) -> str:
    is_version = event.event_type not in revisions.STATE_EVENTS
    what = f"revision {event.payload['revision']}" if is_version else event.payload.get("reason", "gone")
    # A check chains what it found only after it has decided.
    return f"{what}, {revisions.by(event.actor_id)} at {min(event.occurred_at, decision.at)}"
