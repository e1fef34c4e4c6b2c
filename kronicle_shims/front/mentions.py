"""The files that a tool call, or its output, names. They are guesses: the output decides which were shown."""

from __future__ import annotations

import os

from kronicle_shims import files
from kronicle_shims.files import native
from kronicle_shims.front.calls import DOCUMENT_ENDINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

_DEFINITION_FOLDERS = ("commands", "agents")
_BREAKS = str.maketrans(dict.fromkeys(";|&<>()`=", " "))
_WILDCARDS = str.maketrans({"?": "*", "[": "\0*", "{": "\0*", "]": "\0", "}": "\0"})
_HEADERS = ("+++ ", "--- ", "==> ", "===", "## ", "### ", "File: ", "FILE: ")
_MOST_WORDS, _MOST_FOLDERS, _LONGEST_NAME = 200, 8, 1000
_MOST_LOOKED_AT = 30


class Sieve:
    """Tells by its name alone whether a file may be a document. `patterns` are the policies', made absolute."""

    def __init__(self, tracked: Iterable[str], patterns: Iterable[str]) -> None:
        self._tracked = set(tracked)
        self._shapes = [_ends(_starred(pattern).replace("**/", "*")) for pattern in patterns]
        others = (*self._tracked, *(end for _, end in self._shapes))
        self.endings = (*DOCUMENT_ENDINGS, ".toml", *{os.path.basename(name).lower() for name in others})

    def passes(self, path: str) -> bool:
        return self._fits(path) or self._fits(files.real(path))

    def _fits(self, path: str) -> bool:
        plain = path.replace(os.sep, "/")
        return (
            plain.lower().endswith(DOCUMENT_ENDINGS)
            or path in self._tracked
            or any(plain.startswith(start) and plain.endswith(end) for start, end in self._shapes)
            or (plain.endswith(".toml") and any(f"/{name}/" in plain for name in _DEFINITION_FOLDERS))
        )


class Mentions:
    """`texts` are the strings of a tool's input, and `starts` the folders that a relative name may start from.

    named       the files that the call names
    folders     the folders that it names
    to_search   names that may lie at any depth below those: `find docs -name deploy.md`
    """

    def __init__(self, texts: Sequence[str], starts: Iterable[str], sieve: Sieve) -> None:
        self._texts, self._sieve = texts, sieve
        self._bases = list(dict.fromkeys(filter(None, starts)))
        self.folders: list[str] = []
        words = list(dict.fromkeys(word for text in texts for word in _words(text)))
        words[_MOST_WORDS:] = filter(self._has_ending, words[_MOST_WORDS:])
        names = list(dict.fromkeys(filter(None, map(_as_pattern, words))))
        for name in names:
            found = [path for path in self._placed(name) if os.path.isdir(path)]
            self.folders = list(dict.fromkeys(self.folders + found))[:_MOST_FOLDERS]
            self._bases = list(dict.fromkeys(self._bases + self.folders))
        paths = {name: self._files(name) for name in names}
        self.named = list(dict.fromkeys(path for found in paths.values() for path in found))
        self.to_search = [
            name
            for name, found in paths.items()
            if name.lower().endswith(DOCUMENT_ENDINGS)
            and " " not in name
            and ":" not in name
            and ("**" in name or (self.folders and "/" not in name) or not found)
        ]
        if self.named and not self.folders:  # What is left over is likely a piece of a name that was found.
            self.to_search = [name for name in self.to_search if "**" in name]

    def may_show_unnamed(self) -> bool:
        """Whether the call may show any document below its folders, and not say which: `grep -rh`."""
        return any(_searches_unnamed(text, "".join(self._bases[:1])) for text in self._texts)

    def names_in(self, output: str) -> Iterator[str]:
        """Those that start a line, as in `grep -r`, or head a file's lines, as in a diff."""
        lowered, previous, met = output.lower(), "", set()
        for line in output.split("\n") if any(ending in lowered for ending in self._sieve.endings) else ():
            first, colon, rest = line.partition(":")
            if line.startswith(_HEADERS):
                names = [header_name(line)]
            elif first.partition("-")[0].isdecimal() and previous:
                names = [previous, first]
            else:
                second, is_cut, _ = rest.partition(":")
                names = [first, f"{first}:{second}"] if is_cut else [first] if colon else []
            previous = line
            for name in names:
                if name not in met and self._has_ending(name.rstrip('"')):
                    met.add(name)
                    yield name

    def labelled(self, output: str) -> list[str]:
        """The files of the first `names_in`: enough of them to tell that there are too many to look at."""
        paths: list[str] = []
        if "\x1b" in output:  # Each colour code is figures and one letter.
            output = "".join(part.lstrip("0123456789;")[1:] for part in f"m{output}".split("\x1b["))
        for name in self.names_in(output):
            paths += self.files_called(name)
            if len(paths) > _MOST_LOOKED_AT:
                break
        return paths

    def files_called(self, name: str) -> list[str]:
        """For one of `names_in`. It may follow a revision, or a folder that stands for the project, like `b/`."""
        bare = _unquoted(name.rpartition(":")[2].strip())
        spellings = dict.fromkeys((name, bare, bare.partition("/")[2]))
        return next(filter(None, (self._existing(self._placed(each)) for each in spellings)), [])

    def _has_ending(self, name: str) -> bool:
        return len(name) < _LONGEST_NAME and name.lower().endswith(self._sieve.endings)

    def _placed(self, name: str) -> list[str]:
        return list(dict.fromkeys(os.path.normpath(os.path.join(base, native(name))) for base in self._bases))

    def _files(self, name: str) -> list[str]:
        placed = self._placed(name)
        if "\ufffd" in name and self._has_ending(name):  # The host could not spell it, which must be said.
            return self._existing(placed) or placed[:1]
        found = self._existing(placed)
        if not found and (pattern := _starred(name)).count("*") in range(1, 5) and " " not in name:
            found = self._existing(path for each in self._placed(pattern) for path in _matching(each))
        # `$(git rev-parse --show-toplevel)/docs/a.md` leaves a word that looks absolute.
        return found or (self._files(name.lstrip("/")) if name.startswith("/") else [])

    def _existing(self, paths: Iterable[str]) -> list[str]:
        likely = (path for path in paths if self._has_ending(path) or os.path.islink(path))
        return [path for path in likely if os.path.isfile(path) and self._sieve.passes(path)]


def header_name(line: str) -> str:
    name = line.partition(" ")[2].partition("\t")[0]
    return name.rstrip(" <=-").strip().strip('"')


def may_hold_any(output: str, paths: Sequence[str]) -> bool:
    """False only if it is plain that no line of these files stands in the output."""
    if len(paths) > _MOST_LOOKED_AT or (paths and "\x1b" in output):
        return True
    for path in paths:
        try:
            text = files.read(path).decode().lstrip("\ufeff").replace("\r", "\n")
        except FileNotFoundError:
            if "\ufffd" in path:
                return True
            continue
        except (OSError, ValueError):
            return True
        lines = {line.strip()[:200] for line in text.split("\n")} - {""}
        if "\0" in text or len(lines) * len(output) > 1 << 26:
            return True
        if any(line in output for line in lines if len(line) > 3 or len(lines) < 3):
            return True
    return False


def fits(name: str, pattern: str) -> bool:
    """Loosely: only what stands before the first wildcard and after the last must be there."""
    start, end = _ends(_starred(pattern))
    return name.startswith(start) and name.endswith(end) and (name == pattern or start != pattern)


def _unquoted(name: str) -> str:
    """git writes `é` as `\\303\\251`, and puts such a name in quotes."""
    first, *others = name.strip('"').encode(errors="replace").split(b"\\")
    if not all(len(part) > 2 and part[0] in b"23" and not part[:3].strip(b"01234567") for part in others):
        return name
    return os.fsdecode(first + b"".join(bytes([int(part[:3], 8)]) + part[3:] for part in others))


def _words(text: str) -> list[str]:
    """Cut in several ways, since the text may be a shell line, a program, or just a name."""
    words = [text, *text.split('"')[1::2], *text.split("'")[1::2]]
    spaced = text.replace("\\ ", "\0").translate(_BREAKS)
    for quote in ("", " "):
        for word in spaced.replace('"', quote).replace("'", quote).split():
            if "://" not in word.removeprefix("file://"):
                word = word.removeprefix("file://").replace("\0", " ")
                words += (word, *word.replace(":", ",").split(","))
    return [word for word in words if 0 < len(word) < _LONGEST_NAME and "\n" not in word]


def _searches_unnamed(text: str, cwd: str) -> bool:
    """Few lines have such a search, so the others are spared the parser."""
    words = text.translate(_BREAKS).split()
    has_flag = any(word[0] == "-" and ("h" in word or "I" in word or "filename" in word) for word in words)
    if not (has_flag and any(word.rpartition("/")[2] in ("grep", "rg") for word in words)):
        return False
    from kronicle_shims.front.shell import searches

    return searches.may_show_unnamed(text, cwd)


def _as_pattern(word: str) -> str:
    """A variable that is not known stands for the start of a path, or for part of a name."""
    if word.startswith("~"):
        word = os.path.expanduser(word)
    word = word.replace("${HOME}", "$HOME").replace("$HOME/", os.path.expanduser("~/"))
    first, *others = word.replace("\\", "/").split("$")
    after = [
        part.partition("}")[2] if part.startswith("{") else part[len(_variable(part)) :] for part in others
    ]
    name = "*".join([first, *after])
    if others and not first:
        return "" if name == "*" else name.removeprefix("*/")
    return name


def _variable(text: str) -> str:
    return text[: next((at for at, c in enumerate(text) if not (c.isalnum() or c == "_")), len(text))]


def _starred(pattern: str) -> str:
    """With `*` for every kind of wildcard."""
    parts = pattern.translate(_WILDCARDS).split("\0")
    return "".join("*" if number % 2 else part for number, part in enumerate(parts))


def _ends(starred: str) -> tuple[str, str]:
    return starred.partition("*")[0], starred.rpartition("*")[2]


def _matching(pattern: str) -> list[str]:
    folder, name = os.path.split(pattern)
    found = []
    for parent in _matching(folder) if "*" in folder else [folder]:
        try:
            names = sorted(os.listdir(parent)) if "*" in name else [name]
        except (OSError, ValueError):
            continue
        found += [os.path.join(parent, each) for each in names if fits(each, name)]
    return found
