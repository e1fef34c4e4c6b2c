"""What the log of decisions keeps of a check. `why` recomputes the verdict from it."""

from contextlib import suppress
from typing import Any

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import log
from kronicle_shims.front.request import Request
from kronicle_shims.gate.causes import changed, gone
from kronicle_shims.gate.decide import Verdict
from kronicle_shims.gate.findings import Excused, Pending
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger import decisions
from kronicle_shims.secrets.masking import shown_command
from kronicle_shims.store.base import Store

_MOST_NAMED = 100


def record(request: Request, pending: Pending | None, verdict: Verdict, shared: Store | None) -> None:
    """Best effort."""
    with suppress(OSError, KronicleError):
        fields = grounds(pending) if pending else {"actor_id": request.caller().actor_id}
        decision = decisions.Decision(
            **log.circumstances(request, shown_command(request.argv)),
            **fields,
            decision=verdict.decision,
            reason=verdict.reason,
        )
        try:
            decisions.record(request.store_folder(), decision)
        finally:
            if shared:
                decisions.share(shared, decision)


def grounds(pending: Pending) -> dict[str, Any]:
    """The fields of a decision that say what it rested on."""
    now = {id(probe.reliance): decisions.NOT_COMPARED for probe in pending.suspects}
    for stale in (*pending.stale, *pending.advisory, *pending.harmless):
        if isinstance(stale.remedy, changed.NewText):
            now[id(stale.reliance)] = content_hash(stale.remedy.comparison.text)
        elif isinstance(stale.remedy, gone.Loss):
            now[id(stale.reliance)] = decisions.NO_FILE
        elif isinstance(stale.remedy, Excused):
            now[id(stale.reliance)] = decisions.EXCUSED
    relied = [probe.reliance for probe in pending.probes]
    return {
        "actor_id": pending.caller.actor_id,
        "target": pending.scope.folder,
        "head_seq": pending.head.seq if pending.head else 0,
        "pending_count": len(pending.changes()),
        "blocked_by": [[s.origin.cause, s.origin.slug, s.is_shared] for s in pending.stale[:_MOST_NAMED]],
        "compared": [[r.read.read_id, now.get(id(r), decisions.SAME), r.store.shared] for r in relied],
    }
