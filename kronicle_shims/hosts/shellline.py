"""The commands in a shell tool's line."""

from __future__ import annotations

import os

from kronicle_shims.hosts import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.calls import Call
    from kronicle_shims.gate.rules.shellwords import SimpleCommand
    from kronicle_shims.hosts.events import Event

_PRINTERS = ("cat", "head", "sed")


def commands_of(event: Event, call: Call, tools: list[str]) -> list[SimpleCommand]:
    """Empty unless one of them can matter."""
    words = tools if event.kind == events.BEFORE_TOOL else _PRINTERS
    if not (will_print_markdown(event) or any(word in event.command for word in (*words, "kronicle"))):
        return []
    from kronicle_shims.gate.rules.shellwords import simple_commands

    # After the tool, Claude reports the folder that the line left its shell in.
    moved = event.host == "claude" and "cd" in event.command
    if event.kind == events.BEFORE_TOOL or (event.has_cwd and not moved):
        return simple_commands(event.command, event.cwd)
    if call.is_running:
        return simple_commands(event.command, call.cwd)
    commands = simple_commands(event.command, event.cwd)
    if moved and commands and not os.path.isdir(commands[-1].cwd):  # No hook saw where it began.
        descent = commands[-1].cwd.removeprefix(event.cwd)
        return simple_commands(event.command, event.cwd.removesuffix(descent))
    return commands


def will_print_markdown(event: Event) -> bool:
    line = event.command if event.kind == events.BEFORE_TOOL else ""
    return ".md" in line and any(word in line for word in _PRINTERS)
