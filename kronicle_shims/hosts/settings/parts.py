"""The three kinds of thing that setup puts in a file. Each can be added, found already there, and removed."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kronicle_shims.hosts.settings import jsonc, tomledit
from kronicle_shims.hosts.settings.hooks import commands_in
from kronicle_shims.hosts.settings.jsonc import Keys
from kronicle_shims.hosts.settings.registered import has_our_hook

_ABSENT: Any = object()  # JSON's null is a value.


@dataclass(frozen=True)
class Setting:
    """`value` belongs at `keys` or, if `listed`, in the array there. A `required` one stays while others need it.

    `replaces` knows the values that an earlier setup put there. Any value will do in place of one that `is_default`.
    """

    keys: tuple[str, ...]
    value: object
    listed: bool = False
    required: bool = False
    is_default: bool = False
    replaces: Callable[[object], bool] = lambda _: False

    @property
    def name(self) -> str:
        return ".".join(self.keys)


@dataclass(frozen=True)
class SettingsFile:
    """Settings in a JSON or TOML file. Methods raise ValueError for a file that they cannot understand."""

    path: str
    entries: list[Setting]

    def already_there(self, text: str) -> list[str]:
        """The user's own values and empty containers that `remove` would mistake for ours."""
        data = self._load(text)
        empty = (e.keys[:n] for e in self.entries for n in range(1, len(e.keys) + 1))
        found = [".".join(keys) for keys in empty if _get(data, keys) in ({}, [])]
        return found + [f"{e.name}=" for e in self.entries if _holds(data, e) and not _hooks_in(e.value)]

    def conflicts(self, text: str) -> list[str]:
        data = self._load(text)
        exact = (e for e in self.entries if not (e.listed or e.is_default))
        return [e.name for e in exact if _get(data, e.keys) not in (_ABSENT, e.value)]

    def add(self, text: str) -> str:
        text = self._or_empty(text)
        for entry in self.entries:
            text = self._without_replaced(text, entry)
            data = self._load(text)
            if entry.listed and not _holds(data, entry):
                text = self._insert(self._without_our_hooks(text, entry.keys), entry)
            elif _get(data, entry.keys) is _ABSENT:
                text = self._insert(text, entry)
        return text

    def remove(self, text: str, kept: list[str]) -> str:
        """Returns "" when nothing but an empty shell is left of a file that was not there before."""
        before = text
        for entry in reversed(self.entries):
            shorter = self._without_replaced(self._without_our_hooks(text, entry.keys), entry)
            shorter = self._without(shorter, entry, kept)
            text = text if shorter == text else self._pruned(shorter, entry.keys, kept)
        return "" if text != before and text.strip() in ("", "{}") and "" not in kept else text

    @property
    def _editor(self) -> Any:
        return tomledit if self.path.endswith(".toml") else jsonc

    def _or_empty(self, text: str) -> str:
        return text if text.strip() or self._editor is tomledit else "{}\n"

    def _load(self, text: str) -> Any:
        return _of_type(self._editor.loads(self._or_empty(text)), dict, ())

    def _insert(self, text: str, entry: Setting) -> str:
        data = self._load(text)
        value = [entry.value] if entry.listed else entry.value
        for depth in reversed(range(len(entry.keys) + 1)):
            parent, key = entry.keys[:depth], entry.keys[depth] if depth < len(entry.keys) else None
            container = _get(data, parent)
            if container is not _ABSENT:
                _of_type(container, list if key is None else dict, parent)
                item = entry.value if key is None else value
                if key is None:
                    container.append(item)
                else:
                    container[key] = item
                break
            value = value if key is None else {key: value}
        longer = self._editor.insert(text, parent, key, item)
        return self._checked(longer, data, f"adding `{entry.name}`")

    def _delete(self, text: str, keys: Keys) -> str:
        data = self._load(text)
        del _get(data, keys[:-1])[keys[-1]]
        shorter = self._editor.delete(text, keys)
        # A TOML table that has no header of its own goes with its last key.
        for depth in range(len(keys) - 1, 0, -1):
            if _get(data, keys[:depth]) == {} and _get(self._parsed(shorter), keys[:depth]) is _ABSENT:
                del _get(data, keys[: depth - 1])[keys[depth - 1]]
        return self._checked(shorter, data, f"removing `{'.'.join(map(str, keys))}`")

    def _checked(self, edited: str, intended: object, edit: str) -> str:
        """Every edit passes here. As JSON, unlike in Python, 1 differs from true and NaN equals itself."""
        got, wanted = (
            json.dumps(data, sort_keys=True, default=repr) for data in (self._parsed(edited), intended)
        )
        if got != wanted:
            raise ValueError(f"as it is laid out, {edit} would change other settings")
        return edited

    def _parsed(self, edited: str) -> Any:
        try:
            return self._load(edited)
        except ValueError:
            return None

    def _without(self, text: str, entry: Setting, kept: list[str]) -> str:
        data = self._load(text)
        if not _holds(data, entry) or f"{entry.name}=" in kept or (entry.required and len(data) > 1):
            return text
        index = (_get(data, entry.keys).index(entry.value),) if entry.listed else ()
        return self._delete(text, entry.keys + index)

    def _without_replaced(self, text: str, entry: Setting) -> str:
        found = _get(self._load(text), entry.keys)
        places: list[tuple[Keys, object]] = [(entry.keys, found)]
        if entry.listed:
            places = [
                ((*entry.keys, n), item) for n, item in enumerate(found if isinstance(found, list) else [])
            ]
        for keys, value in reversed(places):
            if value != entry.value and entry.replaces(value):
                text = self._delete(text, keys)
        return text

    def _without_our_hooks(self, text: str, keys: Keys) -> str:
        """Also those that name another Python or folder. A user's hook in the same group stays."""
        items = _get(self._load(text), keys)
        for index, item in reversed(list(enumerate(items if isinstance(items, list) else []))):
            ours = _hooks_in(item)
            if ours and len(ours) == len(commands_in(item)):
                text = self._delete(text, (*keys, index))
            else:
                for inner in reversed(ours):
                    text = self._delete(text, (*keys, index, "hooks", inner))
        return text

    def _pruned(self, text: str, keys: tuple[str, ...], kept: list[str]) -> str:
        for depth in range(len(keys), 0, -1):
            if _get(self._load(text), keys[:depth]) in ({}, []) and ".".join(keys[:depth]) not in kept:
                text = self._delete(text, keys[:depth])
        return text


@dataclass(frozen=True)
class MarkedLine:
    """A marked line at the end of a shell start-up file or a .env file."""

    path: str
    line: str
    host: str

    def add(self, text: str) -> str:
        if f"{self._mark}\n{self.line}\n" in text:
            return text
        rest = self.remove(text, [])
        return f"{rest}{chr(10) if rest else ''}{self._mark}\n{self.line}\n"

    def remove(self, text: str, kept: list[str]) -> str:
        ours = rf"{re.escape(self._mark)}\r?\n.*\n?"
        return re.sub(rf"\n?{ours}\Z|(?<=\n)\n{ours}|{ours}", "", text)

    @property
    def _mark(self) -> str:
        return f"# The next line is managed by `kronicle setup {self.host}`."


@dataclass(frozen=True)
class WholeFile:
    """A file that is ours alone."""

    path: str
    text: str

    def add(self, text: str) -> str:
        return text if text.replace("\r\n", "\n") == self.text else self.text  # As git may check it out.

    def remove(self, text: str, kept: list[str]) -> str:
        return ""


Part = SettingsFile | MarkedLine | WholeFile


def _get(data: Any, keys: Keys) -> Any:
    for key in keys:
        if isinstance(data, list) and isinstance(key, int):
            data = data[key]
        else:
            data = data.get(key, _ABSENT) if isinstance(data, dict) else _ABSENT
    return data


def _holds(data: Any, entry: Setting) -> bool:
    found = _get(data, entry.keys)
    return (isinstance(found, list) and entry.value in found) if entry.listed else bool(found == entry.value)


def _of_type(value: Any, wanted: type, keys: tuple[str, ...]) -> Any:
    if not isinstance(value, wanted):
        what = f"`{'.'.join(keys)}`" if keys else "its top level"
        found = "null, " if value is None else ""
        raise ValueError(f"{what} is {found}not {'a list' if wanted is list else 'an object'}")
    return value


def _hooks_in(item: object) -> list[int]:
    return [index for index, line in enumerate(commands_in(item)) if has_our_hook(line)]
