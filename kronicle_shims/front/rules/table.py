"""The rule table: one JSON file per tool, each a tree of verbs."""

from __future__ import annotations

import os

from kronicle_shims import files
from kronicle_shims.front import jsonlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


_FOLDER = os.path.dirname(__file__)
_LEAVES = {"local": {"class": "local"}, "world": {"class": "world"}}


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
        for entry, spec in self._entries():
            if word in entry and word in entry.split("|"):
                return Verb(entry.partition("|")[0], spec)
        return None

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


def tool_name(program: str) -> str:
    """`C:\\bin\\GIT.EXE` and `/usr/bin/git` are both git."""
    name = program.replace("\\", "/").rpartition("/")[2].lower()
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat", ".ps1")) else name


def load_tool(name: str) -> Verb | None:
    return Verb(name, _tool_spec(name)) if name in known_tools() else None


def names(key: str) -> list[str]:
    """One of the lists in names.json, which hold for every tool."""
    return _words(_read("names.json")[key])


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


def _read(name: str) -> dict[str, Any]:
    data: dict[str, Any] = jsonlite.loads(files.read(os.path.join(_FOLDER, name)).decode())
    return data


def _words(value: str | list[str]) -> list[str]:
    """A long list of words is written as an array of lines."""
    return (value if isinstance(value, str) else " ".join(value)).split()
