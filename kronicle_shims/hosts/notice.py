"""Tells an agent of each change once, before it has built on the old text. Being told clears nothing."""

from __future__ import annotations

from kronicle_shims.gate import survey
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger.disk import Unreadable, read_bytes
from kronicle_shims.ledger.hashing import fingerprint, seal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.calls import Call
    from kronicle_shims.gate.request import Request
    from kronicle_shims.ledger.workspace import Workspace

_ROOM = 5000  # Bytes. Codex takes about 2,500 tokens from a hook.


def news(workspace: Workspace, request: Request, call: Call) -> str:
    """What `call` says has not been told yet, or "". It is noted there as told."""
    scope = Scope(request.folder())
    differences = _differences(workspace, request, scope)
    if differences == call.compared:
        return ""
    # Texts are compared only when some file's bytes are not those of the last time.
    from kronicle_shims.gate import refusal
    from kronicle_shims.gate.pending import Pending, find

    pending = find(workspace, Pending(request.caller(), scope))
    changes = {
        seal((change.stale.slug, change.what, change.heading_path, change.old_text, change.new_text)): change
        for change in pending.changes(pending.stale + pending.advisory)
    }
    told = set(call.told)
    fresh = [change for digest, change in changes.items() if digest not in told]
    call.compared, call.told = differences, list(changes)
    if not fresh:
        return ""
    return (
        "kronicle: something you relied on has changed.\n\n"
        + refusal.diffs(fresh, request.folder(), _ROOM)
        + "\nRead the current text before you push, deploy or publish:\n"
        + "".join(f"  {command}\n" for command in refusal.read_commands(request, pending))
    )


def _differences(workspace: Workspace, request: Request, scope: Scope) -> str:
    """A digest of all that differs from what the actor read; "" for nothing."""
    with workspace.local.reading():
        reader = survey.readers(workspace.local, request.caller())[0]
    key = workspace.key
    found: list[object] = [
        (
            probe.reliance.read.read_id,
            probe.reliance.document.seq * (not probe.path),
            fingerprint(probe.data, key),
        )
        for probe in survey.probes([reader], scope, key)
        if not probe.unchanged and scope.covers(probe.reliance.read)
    ]
    for path in survey.expected_files(reader.actor):
        try:
            found += [] if reader.has_read(path) else [(path, fingerprint(read_bytes(path), key))]
        except Unreadable:
            continue
    return seal(tuple(found)) if found else ""
