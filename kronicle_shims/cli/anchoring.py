"""`verify --remote`: the ledger against its anchors."""

from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.gate.context import Context
from kronicle_shims.health.damaged_store import open_to_examine
from kronicle_shims.ledger.integrity import anchors


def verify_remote(context: Context, remote: str | None, offline: bool, as_json: bool) -> int:
    """Returns the exit code. A remote with no anchor of this ledger proves nothing, so that fails too."""
    workspace, _ = open_to_examine(context)
    with workspace, progress_bar("Verifying") as progress:
        status = anchors.verify(workspace, remote, context.cwd, offline=offline, progress=progress)
    outcome = status.outcome
    is_match = outcome.result == anchors.MATCH
    if as_json:
        emit_json({"ok": is_match, **status.as_json()})
    elif is_match:
        say(outcome.detail + (" The remote was not asked." if offline else ""))
    if is_match:
        return 0
    warn(outcome.detail)
    return 2 if outcome.result == anchors.UNVERIFIED else 1
