"""Tells an agent of each change once, before it has built on the old text. Being told clears nothing."""

from kronicle_shims.front.calls import Call
from kronicle_shims.front.request import Request
from kronicle_shims.gate import clearance, context, refusal
from kronicle_shims.gate.causes.upstream.find import UpstreamText
from kronicle_shims.store.workspace import Workspace

_ROOM = 5000  # Bytes. Codex takes about 2,500 tokens from a hook.


def news(workspace: Workspace, request: Request, call: Call, *, is_before_call: bool) -> str:
    """What `call` says has not been told yet, or "". It is noted there as told."""
    with clearance.looking(workspace, context.question(request, request.caller()), tells=True) as pending:
        if is_before_call:
            call.behind = clearance.behind(pending)
        # A hook never fetches, so it would tell of only some of what is upstream.
        found = [s for s in pending.stale + pending.advisory if not isinstance(s.remedy, UpstreamText)]
        changes = {change.digest: change for change in pending.changes(found)}
        rest = f"[cut: {len(pending.suspects):,} more documents differ]\n" if pending.suspects else ""
        told, call.told = set(call.told), [*changes, rest] if rest else list(changes)
        fresh = [change for digest, change in changes.items() if digest not in told]
        if not fresh and (not rest or rest in told):
            return ""
        return (
            "kronicle: something you relied on has changed.\n\n"
            + (refusal.diffs(fresh, request.folder(), _ROOM) if fresh else "")
            + rest
            + "\nRead the current text before you push, deploy or publish:\n"
            + "".join(f"  {command}\n" for command in refusal.read_commands(request, pending))
        )
