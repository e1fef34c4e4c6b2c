"""An actor's tool call, as far as it bears on whose a change is."""

from collections.abc import Collection
from typing import NamedTuple

from kronicle_shims.front import calls
from kronicle_shims.gate.own_changes.line import ShellLine


class ToolCall(NamedTuple):
    """`behind` has the digests of the changes that were pending before it."""

    actor: str
    line: ShellLine
    behind: Collection[str]
    may_format: bool = True  # It can have run a formatter over any file.
    edited: Collection[str] = ()  # The real paths that an edit tool changed, ...
    replacements: str = ""  # ... and the texts that it was given.

    @property
    def typed(self) -> str:
        return self.line.text + self.replacements


def running(data_dir: str, actor: str) -> ToolCall | None:
    """The shell call that the actor is in, as its before-tool hook noted it."""
    call = calls.latest(data_dir, actor)
    if not (call and call.is_running) or calls.MCP in call.tools:
        return None
    return ToolCall(actor, ShellLine(call.line, call.cwd, in_powershell=call.in_powershell), set(call.behind))
