"""An operator waives what is pending now. Any later change is pending again."""

import sys
from typing import NamedTuple

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.identity import Caller
from kronicle_shims.gate import upkeep
from kronicle_shims.gate.causes import changed, gone
from kronicle_shims.gate.change import compare
from kronicle_shims.gate.findings import Question, Stale
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import chain, documents, events
from kronicle_shims.ledger.events import EventType
from kronicle_shims.ledger.readers import actors, reads, unrecorded
from kronicle_shims.store.workspace import Workspace


class Acknowledged(NamedTuple):
    seq: int
    through: int
    actors: list[str]
    changes: int


def acknowledge(
    workspace: Workspace, scope: Scope, *, operator: str, reason: str, actor: str | None, through: int | None
) -> Acknowledged:
    """With `through`, only the versions that the local chain had by that seq are waived."""
    local = workspace.local
    unrecorded.take_in(workspace)  # That cannot be done inside a transaction.
    everyone = sorted({known.actor_id for store in workspace.stores for known in actors.everyone(store)})
    actor_ids = [actor] if actor else everyone
    with local.writing(), workspace.library.writing():
        if through is not None and through > events.head(local).seq:
            raise KronicleError(
                f"the ledger ends at seq {events.head(local).seq}. Give --through that or a lower one."
            )
        found = collect(workspace, Question(Caller(actor_ids), scope)).stale if actor_ids else []
        found = [stale for stale in found if actor or stale.reader.relied or stale.reliance]
        upkeep.chain_found(workspace, [stale for stale in found if stale.origin.path], "")
        waived = found if through is None else [old for s in found if (old := _as_of(workspace, s, through))]
        for stale in waived:
            stale.remedy.show(stale, sys.maxsize).record(workspace, reads.ACK)
        through = events.head(local).seq if through is None else through
        owners = sorted({stale.reader.owner for stale in waived})
        project = scope.projects[0].as_json() if scope.projects else None
        payload = {"reason": reason, "actor": actor, "actors": owners, "project": project}
        for store in workspace.stores:
            slugs = sorted({stale.origin.slug for stale in waived if stale.is_shared == store.shared})
            if store is local or slugs:
                covered = {
                    "through": through if store is local else events.head(store).seq,
                    "documents": slugs,
                }
                chain.append(store, operator, [(EventType.GATE_ACKNOWLEDGED, {**payload, **covered})])
        return Acknowledged(events.head(local).seq, through, owners, sum(len(s.changes) for s in waived))


def _as_of(workspace: Workspace, stale: Stale, through: int) -> Stale | None:
    """The part of it that the local chain had by that seq, if any."""
    reliance, remedy = stale.reliance, stale.remedy
    if reliance is None or stale.is_shared:
        return None
    if isinstance(remedy, gone.Loss):
        return stale if documents.was_gone_by(workspace.local, reliance.document, through) else None
    older = documents.as_of(workspace.local, reliance.document, through)
    if not isinstance(remedy, changed.NewText) or older.seq <= reliance.read.seq:
        return None
    text = documents.text_at(workspace.local, older.seq)
    comparison = compare(remedy.comparison.view, text, remedy.comparison.markdown)
    return stale._replace(changes=comparison.changes(stale.origin), remedy=changed.NewText(comparison, older))
