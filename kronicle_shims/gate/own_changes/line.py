"""Which files a shell line writes, moves and removes, as far as its words say. The disk tells what came of it."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from kronicle_shims import globs
from kronicle_shims.files import native
from kronicle_shims.front import calls
from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.front.shell.commands import SimpleCommand, assignments, simple_commands
from kronicle_shims.gate.scope import relative

_VARIABLE = r"\$\{?(\w+)\}?"
_LOOP = r"\bfor\s+(\w+)\s+in\s+([^;\n]*)"
_BRACES = r"\{([^{}]*,[^{}]*)\}"
_UNKNOWN = r"\$\([^)]*\)|\$\{[^}]*\}|\$\w*|`[^`]*`"
_SAVES = (
    r"""(?i)write|append|dump|inplace|['"]([wa]|r\+|>)|patch|\bapply\b"""  # In a script that changes a file.
)
_PRINTERS = ("echo", "printf", ":", "true")
_MOST_WORDS = 200  # That one word may stand for.


class ShellLine:
    def __init__(self, text: str, cwd: str, *, in_powershell: bool) -> None:
        self.text = text
        self.commands = list(map(_unwrapped, simple_commands(text, cwd, in_powershell=in_powershell)))
        self._values: dict[str, list[str]] = {name: words.split() for name, words in re.findall(_LOOP, text)}
        self._values |= {"PWD": ["."], "HOME": ["~"]}
        for assignment in assignments(text, in_powershell=in_powershell):
            name, _, value = assignment.partition("=")
            self._values.setdefault(name, []).append(value)

    @property
    def commits(self) -> bool:
        return any(tool_name(c.argv[0]) == "git" and "commit" in c.argv for c in self.commands)

    def folders(self) -> set[str]:
        """Those that it may change files in."""
        changers = [c for c in self.commands if c.outputs or _program(c) in calls.WRITERS]
        named = (
            path for c in changers for word in (*c.argv[1:], *c.outputs) for path in self._paths(c, word)
        )
        return {c.cwd for c in self.commands} | set(filter(os.path.isdir, map(os.path.dirname, named)))

    def outputs(self) -> set[str]:
        """The files that it redirects or tees to by name."""
        found: set[str] = set()
        for command in self.commands:
            words = command.outputs + (_operands(command) if _program(command) == "tee" else [])
            found.update(path for word in words for path in self._paths(command, word))
        return set(filter(os.path.isfile, found))

    def writes(self, path: str) -> bool:
        return any(self._redirects_to(c, path) or self._edits(c, path) for c in self.commands)

    def only_appends(self, path: str) -> bool:
        return not any(
            self._edits(c, path) or (self._redirects_to(c, path) and not c.appends) for c in self.commands
        )

    def prints_whole(self, path: str, text: str) -> bool:
        """Whether it empties the file, and then spells out just this text with `echo` and `printf`."""
        printers = [c for c in self.commands if self._redirects_to(c, path)]
        if all(c.appends for c in printers) or any(c.argv[0] not in _PRINTERS for c in printers):
            return False
        printed = " ".join(word for c in printers for word in c.argv[1:] if word not in ("-e", "-n", "--"))
        return re.sub(r"\\[nt]|%s", " ", printed).split() == text.split()

    def restores(self, path: str) -> bool:
        """Whether it has git rewrite the file in a way that leaves HEAD where it is."""
        for command in self.commands:
            words = command.argv[1:] if tool_name(command.argv[0]) == "git" else []
            if (
                command.argv[0] == "apply"
                or "--no-commit" in words
                or "--squash" in words
                or "stash" in words[:1]
            ):
                return True
            if {"checkout", "restore"}.intersection(words) and any(
                self._naming(command, word, path) for word in words
            ):
                return True
        return False

    def places_of(self, path: str) -> list[str] | None:
        """Where it may have moved the file to; nowhere, if it removed it. None if it did neither."""
        places = [path]
        for command in self.commands:
            places = [after for place in places for after in self._after(command, place)]
        return None if places == [path] else places

    def _after(self, command: SimpleCommand, path: str) -> list[str]:
        program, operands = _program(command), _operands(command)
        if program in calls.REMOVERS and any(self._naming(command, word, path) for word in operands):
            return []
        if program not in calls.MOVERS or len(operands) < 2:
            return [path]
        target = operands.pop(0 if "-t" in command.argv else -1)
        for named in filter(None, (self._naming(command, word, path) for word in operands)):
            below = path[len(named) :]
            # The target was a folder to move it into, or else is its new name.
            return [
                place + below
                for folder in map(_with_wildcards, self._paths(command, target))
                for place in (os.path.join(folder, os.path.basename(named)), folder)
            ]
        return [path]

    def _redirects_to(self, command: SimpleCommand, path: str) -> bool:
        return any(self._is(command, word, path) for word in command.outputs)

    def _edits(self, command: SimpleCommand, path: str) -> bool:
        program, operands = _program(command), _operands(command)
        if program in (*calls.COPIERS, *calls.MOVERS):
            return any(self._is(command, word, path) for word in operands[-1:])
        if program in calls.EDITORS or (
            program in calls.FILTERS and any(map(calls.is_in_place, command.argv))
        ):
            # `find`, `xargs` and `$(...)` hand it names that the line does not have.
            is_handed = "{}" in operands or (
                command.unexpanded and re.search(r"xargs|\$\(|`|\bread\b", self.text)
            )
            return bool(is_handed) or any(self._is(command, word, path) for word in operands)
        if program in calls.INTERPRETERS and re.search(_SAVES, self.text):
            # A script may put a name together, as in `Path("docs") / "a.md"`, or search for it.
            words = re.findall(r"[^\s'\"(),=]+", self.text)
            names = {word.removeprefix("b/") for word in words if os.path.splitext(word)[1]}
            return any(self._is(command, name if "/" in name else f"**/{name}", path) for name in names)
        return False

    def _is(self, command: SimpleCommand, word: str, path: str) -> bool:
        real = os.path.realpath(path)
        return any(
            os.path.realpath(pattern) == real or _matches(pattern, _unlinked(path))
            for pattern in self._paths(command, word)
        )

    def _naming(self, command: SimpleCommand, word: str, path: str) -> str:
        """The file, or the folder above it, that the word names; "" for neither."""
        patterns = list(self._paths(command, word))
        for named in (_unlinked(path), os.path.realpath(path)):
            while named != os.path.dirname(named):
                if any(_matches(pattern, named) for pattern in patterns):
                    return named
                named = os.path.dirname(named)
        return ""

    def _paths(self, command: SimpleCommand, word: str) -> Iterator[str]:
        """They may be patterns."""
        for each in filter(None, self._expanded(word)):
            yield _unlinked(os.path.normpath(os.path.join(command.cwd, native(os.path.expanduser(each)))))

    def _expanded(self, word: str) -> list[str]:
        """With braces, and the variables that the line itself sets."""
        words = [word]
        for each in islice(words, _MOST_WORDS):
            if (found := re.search(_VARIABLE, each)) and found[1] in self._values:
                words += _each_in_place(found, [value.strip("'\"") for value in self._values[found[1]]])
            elif found := re.search(_BRACES, each):
                words += _each_in_place(found, found[1].split(","))
        return words


def _unwrapped(command: SimpleCommand) -> SimpleCommand:
    """`git mv` is `mv`, and `find -exec sed` is `sed`."""
    program, words = tool_name(command.argv[0]), command.argv[1:]
    while program == "git" and words[:1] == ["-C"] and len(words) > 2:
        command.cwd, words = os.path.join(command.cwd, native(words[1])), words[2:]
    if program == "git" and words[:1] in (["mv"], ["rm"], ["apply"]) and "--cached" not in words:
        command.argv = words
    elif program == "find" and ("-exec" in words[:-1] or "-delete" in words):
        action = words[words.index("-exec") + 1 :] if "-exec" in words[:-1] else ["rm", "{}"]
        found = f"{words[0]}/**/{words[words.index('-name') + 1]}" if "-name" in words[:-1] else "{}"
        command.argv = [found if word == "{}" else word for word in action if word not in ("+", ";")] or [
            "find"
        ]
    return command


def _program(command: SimpleCommand) -> str:
    return calls.program_named(tool_name(command.argv[0]))


def _operands(command: SimpleCommand) -> list[str]:
    """`mv docs/{a,b}.md` has two."""
    operands = []
    for word in command.argv[1:]:
        found = re.search(_BRACES, word) if command.unexpanded else None
        operands += _each_in_place(found, found[1].split(",")) if found else [word]
    return [word for word in operands if not word.startswith("-")]


def _each_in_place(found: re.Match[str], values: list[str]) -> list[str]:
    return [found.string[: found.start()] + value + found.string[found.end() :] for value in values]


def _with_wildcards(path: str) -> str:
    """For what only the shell knows, as in `done/$(date +%F).md`."""
    return re.sub(_UNKNOWN, "*", path)


def _unlinked(path: str) -> str:
    """Its folder's links are resolved. Moving or removing a link leaves its target alone."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _matches(pattern: str, path: str) -> bool:
    top = os.path.splitdrive(path)[0] + os.sep
    return globs.matches(relative(pattern, top), relative(path, top))
