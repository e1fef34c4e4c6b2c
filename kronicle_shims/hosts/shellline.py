"""The commands in a shell tool's line."""

from __future__ import annotations

import os

from kronicle_shims.hosts import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kronicle_shims.front.calls import Call
    from kronicle_shims.front.shell.commands import SimpleCommand
    from kronicle_shims.hosts.events import Event

_PRINTERS = ("cat", "head", "sed")
_POWERSHELL_PRINTERS = (*_PRINTERS, "get-content", "gc", "type")
_MOVERS = ("cd", "pushd", "popd", "chdir", "-location", "sl ")


def commands_of(event: Event, call: Call, tools: list[str]) -> list[SimpleCommand]:
    """Empty unless one of them can matter."""
    words = tools if event.kind == events.BEFORE_TOOL else _printers(event)
    if not (will_print_markdown(event) or _mentions(event, [*words, "kronicle"])):
        return []
    from kronicle_shims.front.shell.commands import simple_commands

    def starting_in(folder: str) -> list[SimpleCommand]:
        return simple_commands(event.command, folder, in_powershell=event.in_powershell)

    # After the tool, Claude reports the folder that the line left its shell in.
    moved = event.host == "claude" and _mentions(event, _MOVERS)
    if event.kind == events.BEFORE_TOOL or (event.has_cwd and not moved):
        return starting_in(event.cwd)
    if call.is_running:
        return starting_in(call.cwd)
    commands = starting_in(event.cwd)
    if moved and commands and not os.path.isdir(commands[-1].cwd):  # No hook saw where it began.
        descent = commands[-1].cwd.removeprefix(event.cwd)
        return starting_in(event.cwd.removesuffix(descent))
    return commands


def will_print_markdown(event: Event) -> bool:
    return event.kind == events.BEFORE_TOOL and ".md" in event.command and _mentions(event, _printers(event))


def _printers(event: Event) -> Sequence[str]:
    return _POWERSHELL_PRINTERS if event.in_powershell else _PRINTERS


def _mentions(event: Event, words: Sequence[str]) -> bool:
    line = event.command.lower()
    return any(word.lower() in line for word in words)


def shown_line(event: Event) -> str:
    """With its secrets masked. Some are known only by the flag before them, so each command is masked too."""
    from kronicle_shims.front.log import shown_command
    from kronicle_shims.front.secrets.masking import mask, mask_argv
    from kronicle_shims.front.shell.commands import assignments, simple_commands

    line = event.command.strip()
    commands = simple_commands(line, event.cwd, in_powershell=event.in_powershell)
    lists = [assignments(line, in_powershell=event.in_powershell)]
    for command in commands:
        lists += [command.argv, [f"{name}={value}" for name, value in command.env.items()]]
    hidden = {
        word: masked
        for words in lists
        for word, masked in zip(words, mask_argv(words), strict=True)
        if word != masked
    }
    for word in sorted(hidden, key=len, reverse=True):
        kept = len(os.path.commonprefix([word, hidden[word]]))  # noqa: RUF071 (These are not paths.)
        if word[kept:] not in event.command:  # Quotes or escapes break it up.
            return " ... ".join(shown_command(command.argv) for command in commands)
        line = line.replace(word[kept:], hidden[word][kept:])
    return mask(line)
