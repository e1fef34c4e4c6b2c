"""For a host that reports no output: what a plain `cat`, `head` or `sed -n` asks for."""

import os

from kronicle_shims import globs
from kronicle_shims.files import native
from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.front.shell.commands import SimpleCommand
from kronicle_shims.hosts.activity import Activity, LinesShown

Range = tuple[int, int | None]

_ALL = (1, None)


def asked_by(command: SimpleCommand) -> list[LinesShown]:
    reader = _READERS.get(tool_name(command.argv[0]))
    if reader is None or command.piped or command.redirected:
        return []
    ranges, names = reader([word for word in command.argv[1:] if word != "--"])
    paths = [path for name in names for path in _paths(name, command)]
    return [LinesShown(path, None, first, last) for path in paths for first, last in ranges]


def asked_by_patterns(activity: Activity) -> list[LinesShown]:
    """For a tool that prints many files, as `cat` would, and does not say which."""
    paths = (
        path
        for pattern in activity.patterns
        for name in globs.files_matching(pattern) or [pattern]
        for path in globs.named_by(name)
    )
    kept = (path for path in paths if not any(globs.matches(pattern, path) for pattern in activity.excluded))
    return [LinesShown(path, activity.output) for path in kept]


def _cat(words: list[str]) -> tuple[list[Range], list[str]]:
    return [] if any(word.startswith("-") for word in words) else [_ALL], words


def _head(words: list[str]) -> tuple[list[Range], list[str]]:
    count, names, rest = "10", [], iter(words)
    for word in rest:
        if word in ("-n", "--lines"):
            count = next(rest, "")
        elif word.startswith("-"):
            count = word.removeprefix("--lines=").removeprefix("-n").removeprefix("-")
        else:
            names.append(word)
    return [(1, int(count))] if _is_number(count) else [], names


def _sed(words: list[str]) -> tuple[list[Range], list[str]]:
    flags = {word for word in words if word.startswith("-")}
    script, *names = [word for word in words if not word.startswith("-")] or [""]
    ranges = [_printed(part.strip()) for part in script.split(";") if part.strip()]
    if flags not in ({"-n"}, {"-n", "-e"}, {"-ne"}, {"--quiet"}) or None in ranges:
        return [], []
    return [found for found in ranges if found], names


def _printed(instruction: str) -> Range | None:
    """The lines of `p`, `3p`, `3,9p` or `3,$p`."""
    if instruction == "p":
        return _ALL
    first, comma, last = instruction.removesuffix("p").partition(",")
    last = last if comma else first
    if instruction.endswith("p") and _is_number(first) and (last == "$" or _is_number(last)):
        return int(first), None if last == "$" else int(last)
    return None


def _is_number(word: str) -> bool:
    return word.isdecimal() and len(word) < 12


def _paths(name: str, command: SimpleCommand) -> list[str]:
    path = os.path.normpath(os.path.join(command.cwd, native(name)))
    return globs.files_matching(path) if command.unexpanded else [path]


_READERS = {"cat": _cat, "head": _head, "sed": _sed}
