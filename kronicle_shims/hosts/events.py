"""What a hook reports, in the same words for every host."""

from __future__ import annotations

import os

from kronicle_shims.front.rules.target import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Protocol

    from kronicle_shims.front.payload import Payload

    class Adapter(Protocol):
        def parse(self, payload: Payload) -> Event | None:
            """None for an event that means nothing here."""

        def deny(self, refusal: str) -> dict[str, object]:
            """The answer that stops a tool call."""

        def inform(self, event: Event, text: str) -> dict[str, object]:
            """The answer that adds to the model's context, for an event whose `can_inform` is set."""


HOSTS = ("claude", "codex", "gemini", "cursor", "copilot")
START, END, BEFORE_TOOL, AFTER_TOOL, LOADED = "start", "end", "before-tool", "after-tool", "loaded"


class Shown:
    """The agent asked for lines `first` to `last` (None: the end), and got `text` (None: the host does not say).

    With `is_the_file`, the host vouches that `text` is the whole file and nothing else. With `is_repeat`, it
    showed nothing, believing that the agent has those lines already.
    """

    __slots__ = ("first", "is_repeat", "is_the_file", "last", "path", "text")

    def __init__(
        self,
        path: str,
        text: str | None,
        first: int = 1,
        last: int | None = None,
        *,
        is_the_file: bool = False,
        is_repeat: bool = False,
    ) -> None:
        self.path, self.text, self.first, self.last = path, text, max(first, 1), last
        self.is_the_file, self.is_repeat = is_the_file, is_repeat


class Replacement:
    __slots__ = ("everywhere", "new", "old")

    def __init__(self, old: str, new: str, everywhere: bool = False) -> None:
        self.old, self.new, self.everywhere = old, new, everywhere


class Edited:
    """The agent wrote all of `content`, or made `replacements` in a file that held `before`, if that is known."""

    __slots__ = ("before", "content", "path", "replacements")

    def __init__(
        self,
        path: str,
        replacements: Sequence[Replacement] = (),
        *,
        content: str | None = None,
        before: str | None = None,
    ) -> None:
        self.path, self.replacements, self.content, self.before = path, replacements, content, before


class Event:
    def __init__(self, host: str, kind: str, name: str, session: str, cwd: str) -> None:
        self.host = host
        self.kind = kind
        self.name = name  # The host's own name for the event.
        self.session = session
        self.parent = ""  # For a sub-agent, the session that started it.
        # Without one: the project that the host names to its hooks, or else the folder that it ran them in.
        self.cwd = os.path.abspath(native(cwd or os.environ.get(f"{host.upper()}_PROJECT_DIR", "")))
        self.has_cwd = bool(cwd)
        self.other_roots: list[str] = []  # Further projects that are open in the same window.
        self.can_inform = False
        self.reloaded = False  # The host has just put the current text of its files in the model's context.
        self.compacted = False
        self.loaded: list[str] = []  # Instruction files that the host says it loaded.
        self.command = ""  # A shell tool's line, ...
        self.output: str | None = (
            None  # ... and as much of its output as the model was given, if the host says.
        )
        # Claude and Copilot name the shell in each call. The others have one tool, whatever the shell is.
        self.in_powershell = os.name == "nt"
        self.calls_mcp = False
        self.shown: list[Shown] = []
        self.patterns: list[str] = []  # Globs and folders whose files are in `output`, ...
        self.excluded: list[str] = []  # ... but for those that match one of these.
        self.edited: list[Edited] = []
        self.deleted: list[str] = []

    def set_sub_agent(self, session: str) -> None:
        self.parent, self.session = self.session, session

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.cwd, native(name)))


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
