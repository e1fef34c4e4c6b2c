"""Records a `kronicle read` that ran where it could not record itself: in a sandbox, with a read-only store."""

import os
from collections.abc import Sequence

from kronicle_shims import jsonlite
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import catchup
from kronicle_shims.gate.identity import Caller
from kronicle_shims.gate.pending import Pending, find
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hosts.coverage import squeezed
from kronicle_shims.ledger import opening
from kronicle_shims.ledger.workspace import Workspace
from kronicle_shims.text.decode import normalise
from kronicle_shims.text.escape import escape_controls
from kronicle_shims.text.secrets import mask

_VALUED = ("--actor", "--cwd", "--data-dir", "--store")


def record_read(workspace: Workspace, actor: str, words: Sequence[str], cwd: str, output: str) -> bool:
    """Works out what the command would print now, and records as much of that as is in `output`."""
    flags, names = _parse(words)
    actor = flags.get("--actor") or actor
    cwd = os.path.realpath(os.path.join(cwd, flags.get("--cwd", "")))
    output = squeezed(normalise(output))

    def was_shown(text: str) -> bool:
        return squeezed(text) in output or jsonlite.dumps(text)[1:-1] in output

    if "--pending" in flags:
        pending = find(workspace, Pending(Caller([actor]), Scope(cwd)))
        sections = [part for part in catchup.next_reading(pending, cwd).sections if was_shown(part.text)]
        catchup.record(workspace, sections)
        return bool(sections)
    try:
        opened = [opening.open_document(workspace, name, cwd) for name in names]
    except KronicleError:  # The command failed in the same way.
        return False
    opened = [item for item in opened if was_shown(escape_controls(mask(item.text)))]
    opening.record(workspace, actor, opened, via="read")
    return bool(opened)


def _parse(words: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    flags, names, rest = {}, [], iter(words)
    for word in rest:
        name, equals, value = word.partition("=")
        if word.startswith("--"):
            flags[name] = next(rest, "") if name in _VALUED and not equals else value
        else:
            names.append(word)
    return flags, names
