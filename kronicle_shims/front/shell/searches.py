"""Searches such as `grep -rh`, whose output does not say which files it comes from."""

from __future__ import annotations

import os

from kronicle_shims.front.calls import DOCUMENT_ENDINGS
from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.front.shell.commands import SimpleCommand, simple_commands

_OMITTING = {"grep": "h", "git grep": "h", "rg": "I"}  # The letter for --no-filename.
_NARROWING = ("--include", "--glob", "-g", "--type", "-t")


def may_show_unnamed(line: str, cwd: str) -> bool:
    """Whether the line searches a folder's documents, and leaves their names out."""
    return any(map(_shows_unnamed, simple_commands(line, cwd)))


def _shows_unnamed(command: SimpleCommand) -> bool:
    program, words = tool_name(command.argv[0]), command.argv[1:]
    if (program, words[:1]) == ("git", ["grep"]):
        program, words = "git grep", words[1:]
    if program not in _OMITTING:
        return False
    flags, kinds, operands = _sorted(words)
    letters = "".join(flag for flag in flags if not flag.startswith("--"))
    if _OMITTING[program] not in letters and "--no-filename" not in flags:
        return False
    if program == "grep" and "r" not in letters.lower() and "--recursive" not in flags:
        return False
    if kinds and not any(ending[1:] in kind for kind in kinds for ending in DOCUMENT_ENDINGS):
        return False
    paths = operands[1:]
    return not paths or any(os.path.isdir(os.path.join(command.cwd, path)) for path in paths)


def _sorted(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Its flags, the kinds of file that it keeps to, and its pattern and paths."""
    flags, kinds, operands, rest = [], [], [], iter(words)
    for word in rest:
        flag, _, value = word.partition("=")
        if flag in _NARROWING:
            kinds.append(value or next(rest, ""))
        elif word.startswith("-"):
            flags.append(word)
        elif not (word.isdecimal() and flags[-1:] and flags[-1][-1] in "ABCm"):
            operands.append(word)
    return flags, [kind for kind in kinds if not kind.startswith("!")], operands
