"""Records a `kronicle read` that ran where it could not record itself: in a sandbox, with a read-only store."""

import json
import os
from collections.abc import Sequence

from kronicle_shims import times
from kronicle_shims.errors import NOT_RECORDED, KronicleError
from kronicle_shims.front import calls
from kronicle_shims.front.hook import Agent
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.front.shell.commands import SimpleCommand
from kronicle_shims.gate import read_pending
from kronicle_shims.gate.findings import Question
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hosts.record.matching import squeezed
from kronicle_shims.ledger import history, lookup
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.decode import normalise
from kronicle_shims.text.display import escape_controls

_VALUED = ("--actor", "--cwd", "--data-dir", "--store")
_OWN_VIAS, _VIA = ("read", "read --pending"), "read, seen by a hook"
_LATELY = 10 * times.MINUTE  # How long a tool call is taken to have run, when no hook saw it start.


def follow(agent: Agent, command: SimpleCommand, output: str | None) -> str:
    """Returns what to tell the agent."""
    if tool_name(command.argv[0]) != "kronicle" or command.argv[1:2] != ["read"]:
        return ""
    if command.redirected or (command.piped and output is None):
        return ""
    actor = command.env.get("KRONICLE_ACTOR") or agent.actor
    with Workspace(agent.data_dir, agent.request().store_url()) as workspace:
        recorded = _record_read(workspace, actor, command, output, agent.event.cap)
    # Hosts give a hook no exit code, so only the output shows that the agent saw the command fail.
    if recorded and (output is None or NOT_RECORDED in output):
        return "kronicle: that read has now been recorded, from outside the sandbox. Nothing needs mending.\n"
    return ""


def _record_read(
    workspace: Workspace, actor: str, command: SimpleCommand, output: str | None, cap: int
) -> bool:
    """Works out what the command would print now, and records as much of that as is in `output`."""
    flags, names = _parse(command.argv[2:])
    if "--help" in flags or (output is None and _is_recorded(workspace, actor, flags)):
        return False
    actor = flags.get("--actor") or actor
    cwd = os.path.realpath(os.path.join(command.cwd, flags.get("--cwd", "")))
    seen = output and squeezed(normalise(output))

    def was_shown(text: str) -> bool:
        return seen is None or squeezed(text) in seen or json.dumps(text)[1:-1] in seen

    # A read that could write has left the outputs that it printed. One that could not must be repeated.
    renew = Renew.ALWAYS if output is None or NOT_RECORDED in output else Renew.NEVER
    if "--pending" in flags:
        pending = collect(workspace, Question(Caller([actor]), Scope(cwd), renew=renew))
        sections = [part for part in read_pending.next_page(pending, cwd).sections if was_shown(part.text)]
        read_pending.record(workspace, sections, _VIA)
        return bool(sections)
    try:
        opened = [lookup.open_document(workspace, name, cwd, renew) for name in names]
    except KronicleError:  # The command failed in the same way.
        return False
    opened = [item for item in opened if was_shown(escape_controls(mask(item.text)))]
    size = sum(len(item.text.encode(errors="replace")) for item in opened)
    read_pending.record_whole(workspace, actor, opened, _VIA, is_sure=size <= cap)
    return bool(opened)


def _is_recorded(workspace: Workspace, actor: str, flags: dict[str, str]) -> bool:
    """Then what it would print now is the next page, which the agent has not seen."""
    call = calls.latest(workspace.data_dir, actor)
    if call and not call.is_running and "kronicle" in call.tools:  # Another hook has reported this very call.
        return True
    since = call.started if call and call.is_running else times.now() - _LATELY
    reader, via = flags.get("--actor") or actor, _OWN_VIAS["--pending" in flags]
    return any(history.has_read_since(store, reader, since, via) for store in workspace.stores)


def _parse(words: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    flags, names, rest = {}, [], iter(words)
    for word in rest:
        name, equals, value = word.partition("=")
        if word.startswith("--"):
            flags[name] = next(rest, "") if name in _VALUED and not equals else value
        else:
            names.append(word)
    return flags, names
