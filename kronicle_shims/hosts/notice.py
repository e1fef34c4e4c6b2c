"""Tells an agent of each change once, before it has built on the old text. Being told clears nothing."""

from __future__ import annotations

import os

from kronicle_shims.files import make_folders, write_atomic
from kronicle_shims.gate import readers
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hashing import fingerprint, seal
from kronicle_shims.ledger.disk import Unreadable, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.front.calls import Call
    from kronicle_shims.front.request import Request
    from kronicle_shims.store.workspace import Workspace

_ROOM = 5000  # Bytes. Codex takes about 2,500 tokens from a hook.
_UNTOLD = "untold"
_MOST_NAMES = 10


def news(workspace: Workspace, request: Request, call: Call) -> str:
    """What `call` says has not been told yet, or "". It is noted there as told."""
    scope = Scope(request.folder())
    differences = _differences(workspace, request, scope)
    if differences == call.compared:
        return ""
    # Texts are compared only when some file's bytes are not those of the last time.
    from kronicle_shims.gate import refusal
    from kronicle_shims.gate.pending import Pending, find

    pending = Pending(request.caller(), scope)
    pending.is_brief = True
    find(workspace, pending)
    changes = {
        seal((change.stale.slug, change.what, change.heading_path, change.old_text, change.new_text)): change
        for change in pending.changes(pending.stale + pending.advisory)
    }
    told = set(call.told)
    fresh = [change for digest, change in changes.items() if digest not in told]
    rest = f"[cut: {len(pending.suspects):,} more documents differ]\n" if pending.suspects else ""
    call.compared, call.told = differences, [*changes, rest] if rest else list(changes)
    if not fresh and (not rest or rest in told):
        return ""
    return (
        "kronicle: something you relied on has changed.\n\n"
        + (refusal.diffs(fresh, request.folder(), _ROOM) if fresh else "")
        + rest
        + "\nRead the current text before you push, deploy or publish:\n"
        + "".join(f"  {command}\n" for command in refusal.read_commands(request, pending))
    )


def unguarded(problems: dict[str, str]) -> str:
    """Each problem completes "the file ..."."""
    if not problems:
        return ""
    from kronicle_shims.front.secrets.masking import mask
    from kronicle_shims.text.display import escape_controls

    lines = [f"{path} {problem}"[:500] for path, problem in list(problems.items())[:_MOST_NAMES]]
    if len(problems) > _MOST_NAMES:
        lines.append(f"and {len(problems) - _MOST_NAMES:,} more")
    names = "".join("  " + escape_controls(mask(line)).replace("\n", "\\n") + "\n" for line in lines)
    return (
        "kronicle: these are NOT guarded, so read them again before you push, deploy or publish:\n"
        + names.encode(errors="backslashreplace").decode()
    )


def postpone(data_dir: str, actor: str, text: str) -> bool:
    """Keeps it for the next event that can carry a message. False if it cannot be kept."""
    path = _untold(data_dir, actor)
    if not os.path.isdir(data_dir):  # A store that is gone must stay so.
        return False
    try:
        make_folders(os.path.dirname(path), 0o700)
        earlier = postponed(data_dir, actor)
        write_atomic(path, (earlier if text in earlier else earlier[:_ROOM] + text).encode(), sync=False)
    except OSError:
        return False
    return True


def postponed(data_dir: str, actor: str) -> str:
    """Gives it once."""
    path, text = _untold(data_dir, actor), ""
    try:
        text = read_bytes(path).decode(errors="replace")
        os.unlink(path)
    except (OSError, Unreadable):
        pass
    return text


def _untold(data_dir: str, actor: str) -> str:
    return os.path.join(data_dir, _UNTOLD, seal((actor,)))


def _differences(workspace: Workspace, request: Request, scope: Scope) -> str:
    """A digest of all that differs from what the actor read; "" for nothing."""
    with workspace.local.reading():
        reader = readers.readers(workspace.local, request.caller())[0]
    key = workspace.key
    found: list[object] = [
        (
            probe.reliance.read.read_id,
            probe.reliance.document.seq * (not probe.path),
            fingerprint(probe.data, key),
        )
        for probe in readers.probes([reader], scope, key)
        if not probe.unchanged and scope.covers(probe.reliance.read)
    ]
    for path in readers.expected_files(reader.actor):
        try:
            found += [] if reader.has_read(path) else [(path, fingerprint(read_bytes(path), key))]
        except Unreadable:
            continue
    return seal(tuple(found)) if found else ""
