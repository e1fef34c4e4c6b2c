"""Edits JSON that may have comments, leaving every other byte as it was. `delete` undoes `insert` exactly."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

Keys = tuple[str | int, ...]

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}},:]|[^\s\[\]{{}},:]+", re.DOTALL)


@dataclass
class _JsonNode:
    start: int  # Of its key, if it has one.
    opening: int
    end: int
    children: dict[str | int, "_JsonNode"] = field(default_factory=dict)
    comma: int | None = None  # The one that follows it.


def loads(text: str) -> Any:
    """Raises ValueError, with the line."""
    try:
        return json.loads(_without_comments(text), object_pairs_hook=_object)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def insert(text: str, parent: Keys, key: str | None, value: object) -> str:
    """Adds a member to the object at `parent` or, without a key, an item to the array."""
    node = _find(text, parent)
    newline = "\r\n" if "\r\n" in text else "\n"
    unit = match[1] if (match := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    label = "" if key is None else f"{json.dumps(key)}: "
    inside = text[node.opening + 1 : node.end - 1]
    at = node.opening + 1 + len(inside.rstrip())
    outer = _indent_at(text, node.opening)
    if node.children and "\n" not in inside:
        added = f" {label}{json.dumps(value)}"
    else:
        added = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", newline + outer + unit)
        added += "" if inside else newline + outer
    last = max((child.end for child in node.children.values()), default=None)
    head = text[:at] if last is None else f"{text[:last]},{text[last:at]}"
    return head + added + text[at:]


def delete(text: str, keys: Keys) -> str:
    parent = _find(text, keys[:-1])
    node = parent.children[keys[-1]]
    start = len(text[: node.start].rstrip())
    bare = _without_comments(text)
    if start > len(bare[: node.start].rstrip()) and "\n" not in text[node.end :].removesuffix(
        text[node.end :].lstrip(", \t\r\n")
    ):
        start = node.start  # The line break ends a comment, which would swallow what follows.
    cuts = [(start, node.end)]
    commas = [child.comma for child in parent.children.values() if child.comma is not None]
    if commas:
        comma = commas[-1] if node.comma is None else node.comma
        cuts.append((comma, comma + 1))
    elif start == parent.opening + 1 and not text[node.end : parent.end - 1].strip():
        cuts = [(start, parent.end - 1)]
    for first, last in sorted(cuts, reverse=True):
        text = text[:first] + text[last:]
    return text


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("an object has the same key twice")
    return members


def _without_comments(text: str) -> str:
    """The same length, with blanks for the comments."""

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[0].startswith('"') else re.sub(r"[^\n]", " ", match[0])

    return re.sub(rf"{_STRING}|{_COMMENT}|\A\ufeff", blank, text, flags=re.DOTALL)


def _find(text: str, keys: Keys) -> _JsonNode:
    node = _parse(list(_TOKEN.finditer(_without_comments(text)))[::-1])
    for key in keys:
        node = node.children[key]
    return node


def _parse(tokens: list[re.Match[str]]) -> _JsonNode:
    """Takes one value from the end of `tokens`, which `loads` has accepted."""
    first = tokens.pop()
    node = _JsonNode(first.start(), first.start(), first.end())
    if first[0] not in ("{", "["):
        return node
    while tokens[-1][0] not in ("}", "]"):
        start, key = tokens[-1].start(), len(node.children)
        if first[0] == "{":
            key = json.loads(tokens.pop()[0])
            tokens.pop()
        child = node.children[key] = _parse(tokens)
        child.start = start
        child.comma = tokens.pop().start() if tokens[-1][0] == "," else None
    node.end = tokens.pop().end()
    return node


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
