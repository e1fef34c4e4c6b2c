"""Opening a store that the gate refuses to trust, in order to look at it."""

from kronicle_shims.errors import StoreDamaged
from kronicle_shims.gate.context import Context, open_despite_rollback
from kronicle_shims.ledger.integrity import verify_store
from kronicle_shims.ledger.integrity.progress import Progress
from kronicle_shims.ledger.integrity.verify_store import Verification
from kronicle_shims.store.workspace import Workspace


def open_to_examine(context: Context) -> tuple[Workspace, list[str]]:
    """Read-only. With it comes the loss of its newest writes, which the database alone would not show."""
    try:
        return context.open(read_only=True), []
    except StoreDamaged:
        workspace = open_despite_rollback(context.request)
    return workspace, [verify_store.rollback_problem(workspace.local)]


def verify(context: Context, from_seq: int, to_seq: int | None, progress: Progress) -> Verification:
    workspace, lost = open_to_examine(context)
    with workspace:
        result = verify_store.verify_chain(workspace, from_seq, to_seq, progress)
    (result.local or result).file_problems += lost
    return result
