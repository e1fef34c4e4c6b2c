"""The rule table: one JSON file per tool, each a tree of verbs."""

from __future__ import annotations

import os

from kronicle_shims import files
from kronicle_shims.front import jsonlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


LOCAL, UNSURE, WORLD = "local", "unsure", "world"
_FOLDER = os.path.dirname(__file__)
_LEAVES = {"local": {"class": "local"}, "world": {"class": "world"}}
_SHORT_RULES = ("launchers.json", "programs.json")  # For programs that have no rule file, and get no shim.
_read_files: dict[str, dict[str, Any]] = {}
_tools: dict[str, Verb] = {}
_lists: dict[str, frozenset[str]] = {}


class Verb:
    """A node of a tool's tree. The root is the tool itself."""

    __slots__ = ("name", "spec")

    def __init__(self, name: str, spec: dict[str, Any]) -> None:
        self.name = name
        self.spec = spec

    def text(self, key: str) -> str:
        value: str = self.spec.get(key, "")
        return value

    def words(self, key: str) -> list[str]:
        return _words(self.spec.get(key, ""))

    def children(self) -> Iterator[tuple[list[str], Verb]]:
        """Each sub-verb, with its spellings. The first spelling is its name."""
        for entry, spec in self._entries():
            spellings = entry.split("|")
            yield spellings, Verb(spellings[0], spec)

    def child(self, word: str) -> Verb | None:
        """A verb that is spelled out comes first, and then the longest pattern, such as `describe-*` or `*:list`."""
        matched: dict[int, Verb] = {}
        for entry, spec in self._entries():
            if "*" in entry:
                start, _, end = entry.partition("*")
                if word.startswith(start) and word.endswith(end) and is_verb(word):
                    matched.setdefault(len(entry), Verb(word, spec))
            elif word in entry and word in entry.split("|"):
                return Verb(entry.partition("|")[0], spec)
        return matched[max(matched)] if matched else None

    def has_children(self) -> bool:
        return "verbs" in self.spec or "local" in self.spec or "world" in self.spec

    def is_always_local(self) -> bool:
        return self.spec == _LEAVES["local"]

    def _entries(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for names, spec in self.spec.get("verbs", {}).items():
            for entry in names.split():
                yield entry, spec
        for key, spec in _LEAVES.items():
            for entry in self.words(key):
                yield entry, spec


def known_tools() -> list[str]:
    listed = os.listdir(os.path.join(_FOLDER, "tools"))
    return sorted(name.removesuffix(".json") for name in listed if name.endswith(".json"))


def shim_tools() -> list[str]:
    """Those that get a shim by default. Only the hook checks a general transport such as curl."""
    return [name for name in known_tools() if _tool_spec(name).get("layer") != "hook"]


def is_verb(word: str) -> bool:
    """Whether it could be one, unlike a path, a sentence or a `Name`."""
    letters = word.replace("-", "").replace("_", "").replace(":", "")
    return letters.isalnum() and letters[0].islower() and not word.startswith("-")


def tool_name(program: str) -> str:
    """`C:\\bin\\GIT.EXE` and `/usr/bin/git` are both git."""
    name = program.replace("\\", "/").rpartition("/")[2].lower()
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat", ".ps1")) else name


def load_tool(name: str) -> Verb | None:
    """It costs the same however many rule files there are."""
    if (
        name not in _tools
        and is_verb(name)
        and os.path.isfile(os.path.join(_FOLDER, "tools", name + ".json"))
    ):
        _tools[name] = Verb(name, _tool_spec(name))
    return _tools.get(name)


def load_program(name: str) -> Verb | None:
    """Such short rules list only the flags that take a value."""
    for file in _SHORT_RULES:
        for listed, spec in _kept(file).items():
            if name in listed and name in listed.split():
                return Verb(name, spec | {"syntax": f"other-flags-are-switches {spec.get('syntax', '')}"})
    return None


def has_rules(name: str) -> bool:
    return bool(load_tool(name) or load_program(name))


def names(key: str) -> frozenset[str]:
    """One of the lists in names.json, which hold for every tool."""
    if key not in _lists:
        _lists[key] = frozenset(_words(_kept("names.json")[key]))
    return _lists[key]


def program_of_package(name: str) -> str:
    program: str = _kept("names.json")["other_names"].get(name, name)
    return program


def _tool_spec(name: str) -> dict[str, Any]:
    spec = _read(os.path.join("tools", name + ".json"))
    _share(spec, spec.get("shared", {}))
    if "like" in spec:
        for key, inherited in _tool_spec(spec["like"]).items():
            if key not in spec:
                spec[key] = inherited
            elif key in ("verbs", "shared"):
                spec[key] |= {verb: rule for verb, rule in inherited.items() if verb not in spec[key]}
            else:
                spec[key] = _words(spec[key]) + _words(inherited)
    return spec


def _share(spec: dict[str, Any], shared: dict[str, Any]) -> None:
    """Gives each verb the keys of the shared rule that it names."""
    for verb in spec.get("verbs", {}).values():
        if "use" in verb:
            verb.update(shared[verb["use"]] | verb)
        _share(verb, shared)


def _kept(name: str) -> dict[str, Any]:
    if name not in _read_files:
        _read_files[name] = _read(name)
    return _read_files[name]


def _read(name: str) -> dict[str, Any]:
    data: dict[str, Any] = jsonlite.loads(files.read(os.path.join(_FOLDER, name)).decode())
    return data


def _words(value: str | list[str]) -> list[str]:
    """A long list of words is written as an array of lines."""
    return (value if isinstance(value, str) else " ".join(value)).split()
