"""An operator waives what is pending now. Any later change is pending again."""

import sys
from dataclasses import dataclass

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.identity import Caller
from kronicle_shims.gate import advance
from kronicle_shims.gate import change as causes
from kronicle_shims.gate.change import Stale
from kronicle_shims.gate.pending import Pending, find
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import actors, chain, documents, events
from kronicle_shims.ledger.documents import Document
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.paging import next_page


@dataclass
class Acknowledged:
    seq: int
    through: int
    actors: list[str]
    changes: int


def acknowledge(
    workspace: Workspace, scope: Scope, *, operator: str, reason: str, actor: str | None, through: int | None
) -> Acknowledged:
    """With `through`, only the versions that the local chain had by that seq are waived."""
    local = workspace.local
    everyone = sorted({known.actor_id for store in workspace.stores for known in actors.everyone(store)})
    actor_ids = [actor] if actor else everyone
    with local.writing(), workspace.library.writing():
        if through is not None and through > events.head(local).seq:
            raise KronicleError(
                f"the chain ends at seq {events.head(local).seq}. Give --through a seq in it."
            )
        found = find(workspace, Pending(Caller(actor_ids), scope)).stale if actor_ids else []
        found = [stale for stale in found if actor or stale.cause != causes.UNREAD or stale.reader.relied]
        advance.chain_found(workspace, [stale for stale in found if stale.path], "")
        waived = [stale for stale in found if _waive(workspace, stale, through)]
        result = Acknowledged(
            seq=0,
            through=events.head(local).seq if through is None else through,
            actors=sorted({stale.reader.owner for stale in waived}),
            changes=sum(len(stale.changes) for stale in waived),
        )
        payload = {"reason": reason, "actor": actor, "actors": result.actors}
        payload["project"] = scope.projects[0].as_json() if scope.projects else None  # type: ignore[assignment]
        for store in workspace.stores:
            slugs = sorted({stale.slug for stale in waived if advance.store_of(workspace, stale) is store})
            if store is local or slugs:
                upto = result.through if store is local else events.head(store).seq
                chain.append(
                    store, operator, [("gate.acknowledged", {**payload, "through": upto, "documents": slugs})]
                )
        result.seq = events.head(local).seq
    return result


def _waive(workspace: Workspace, stale: Stale, through: int | None) -> bool:
    older = None
    if through is not None:
        if stale.reliance is None or stale.is_shared or stale.cause in (causes.UPSTREAM, causes.DERIVED):
            return False
        if stale.cause == causes.GONE:
            if not _was_gone_by(workspace, stale.reliance.document, through):
                return False
        else:
            older = _version_by(workspace, stale.reliance.document, through)
            if older.seq <= stale.reliance.read.seq:
                return False
            stale.compare(stale.view, documents.text_at(workspace.local, older.seq), stale.markdown)
    has_text = stale.cause not in (causes.GONE, causes.DERIVED)
    view = next_page(stale.view, stale.current, stale.markdown, sys.maxsize).view if has_text else stale.view
    advance.record(workspace, stale, view, advance.ACK, older)
    return True


def _version_by(workspace: Workspace, document: Document, through: int) -> Document:
    sql = "SELECT max(seq) FROM events WHERE version_of = ? AND seq <= ?"
    older = Document(*document.row()[:-1])
    older.seq = workspace.local.query(sql, (document.doc_id, through))[0][0] or 0
    older.markdown_hash = events.get(workspace.local, older.seq).payload["markdown_hash"] if older.seq else ""
    return older


def _was_gone_by(workspace: Workspace, document: Document, through: int) -> bool:
    where = "seq > ? AND seq <= ? AND event_type IN ('document.missing', 'document.renamed')"
    found = list(events.select(workspace.local, where, (document.seq, through)))
    return any(event.payload["doc_id"] == document.doc_id for event in found)
