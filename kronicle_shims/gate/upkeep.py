"""The writes that a check makes if it can. No verdict depends on them, and none waits for another writer."""

from __future__ import annotations

import os

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.ledger import actors, documents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.pending import Pending
    from kronicle_shims.gate.readers import Probe
    from kronicle_shims.ledger.actors import Actor
    from kronicle_shims.store.base import Store
    from kronicle_shims.store.workspace import Workspace

_TOUCH_AFTER = 10 * times.MINUTE
_MOST_CHARACTERS = 300_000  # Chaining more would be felt. The next `read` or `pending` does it.


def after_check(workspace: Workspace, pending: Pending, *, patient: bool = False) -> None:
    """`patient` is for a command that reports: it chains texts of any size, and waits a moment for the lock."""
    wait = 2.0 if patient else 0.0
    try:
        found = [stale for stale in (*pending.stale, *pending.advisory, *pending.harmless) if stale.path]
        if found and (patient or sum(len(stale.text) for stale in found) <= _MOST_CHARACTERS):
            from kronicle_shims.gate import advance  # It imports the ledger's writing half.

            with workspace.local.writing(wait):
                advance.chain_found(workspace, found, pending.caller.actor_id)
        if back := [probe.reliance.document for probe in pending.probes if _is_back(probe)]:
            from kronicle_shims.ledger import tracked_files

            with workspace.local.writing(wait):
                tracked_files.refresh(workspace, back)
        known: dict[Store, Actor] = {workspace.local: pending.readers[0].actor} if pending.readers else {}
        for probe in pending.probes:
            if probe.reader.actor.actor_id == pending.caller.actor_id:
                known[probe.reliance.store] = probe.reader.actor
        for store, actor in known.items():
            if not patient and actor.active_at and abs(times.now() - actor.active_at) > _TOUCH_AFTER:
                actors.touch(store, actor.actor_id, wait)
    except (KronicleError, OSError):
        pass


def _is_back(probe: Probe) -> bool:
    """The file has the bytes that were read again, while the chain ends with another text or its loss."""
    if not (probe.unchanged and 0 < len(probe.data) <= _MOST_CHARACTERS):
        return False
    document, version = probe.reliance.document, probe.reliance.version
    is_behind = document.state == documents.MISSING or (
        document.seq != version.seq and document.markdown_hash != version.payload["markdown_hash"]
    )
    return is_behind and os.path.realpath(probe.path) == document.path
