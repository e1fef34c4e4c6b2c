"""The gate as an operator sees it: who is at work, and what would stop each of them."""

from dataclasses import dataclass

from kronicle_shims.front.identity import Caller
from kronicle_shims.gate import readers
from kronicle_shims.gate.findings import Pending, Question, Stale
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import actors
from kronicle_shims.store.workspace import Workspace


@dataclass
class Standing:
    """One actor. `active_at` is 0 for a caller that has read nothing."""

    actor_id: str
    host: str
    active_at: int
    blocked_by: list[Stale]


def standings(workspace: Workspace, scope: Scope, caller: Caller) -> tuple[list[Standing], Pending]:
    """Every live actor, and the caller if it is blocked. Most recently active first."""
    live = sorted(
        (actor for store in workspace.stores for actor in actors.live(store)), key=lambda a: a.active_at
    )
    found = {a.actor_id: Standing(a.actor_id, readers.host_of(a), a.active_at, []) for a in live}
    pending = collect(workspace, Question(Caller([*caller.actor_ids, *found]), scope))
    for stale in pending.stale:
        actor = stale.reader.actor
        standing = Standing(actor.actor_id, readers.host_of(actor), actor.active_at, [])
        found.setdefault(actor.actor_id, standing).blocked_by.append(stale)
    return sorted(found.values(), key=lambda standing: -standing.active_at), pending
