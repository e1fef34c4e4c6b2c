"""What an event says that the agent was shown and wrote, in the same words for every host."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class LinesShown(NamedTuple):
    """The agent asked for lines `first` to `last` (None: the end), and got `text` (None: the host does not say)."""

    path: str
    text: str | None
    first: int = 1
    last: int | None = None
    is_the_file: bool = False  # The host vouches that `text` is the whole file and nothing else.
    is_repeat: bool = False  # It showed nothing, believing that the agent has those lines already.


class Replacement(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


class Edited(NamedTuple):
    """The agent wrote all of `content`, or made `replacements` in a file that held `before`, if that is known."""

    path: str
    replacements: Sequence[Replacement] = ()
    content: str | None = None
    before: str | None = None


class Activity(NamedTuple):
    reloaded: bool = False  # The host has just put the current text of its files in the model's context.
    compacted: bool = False
    loaded: Sequence[str] = ()  # Instruction files that the host says it loaded.
    output: str | None = None  # As much of a tool's output as the model was given, if the host says.
    shown: Sequence[LinesShown] = ()
    patterns: Sequence[str] = ()  # Globs and folders whose files are in `output`, ...
    excluded: Sequence[str] = ()  # ... but for those that match one of these.
    edited: Sequence[Edited] = ()
    deleted: Sequence[str] = ()
    skills: Sequence[str] = ()  # The names of skills and slash commands that the host has loaded.
    agent_type: str = ""  # That of a sub-agent that it has started.
    expanded: str = ""  # A prompt that may be the text of a slash command.

    @property
    def names_files(self) -> bool:
        definitions = self.skills or self.agent_type or self.expanded
        return bool(self.loaded or self.shown or self.patterns or self.edited or self.deleted or definitions)


def typed(prompt: str, sign: str) -> list[str]:
    """The names that follow `sign` at the start of a word."""
    return re.findall(rf"(?<![^\s(\[`]){re.escape(sign)}(\w[\w-]*(?::[\w-]+)*)(?![\w/:-])", prompt)


def last_line(first: int, count: int | None) -> int | None:
    return None if count is None else max(first, 1) + count - 1


def unnumbered(output: str) -> str:
    """The output as it is, and again without the line numbers that some read tools put before each line."""
    bare = []
    for line in map(str.lstrip, output.split("\n")):
        rest = line.lstrip("0123456789")
        if rest != line and rest[:1] in ("", ".", "\t", "\u2192", "|"):
            bare.append(rest[1:].removeprefix(" " if rest.startswith(".") else ""))
    return "\n".join((output, *bare))
