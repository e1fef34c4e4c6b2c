"""The functions of `jsonc`, for TOML. A table can be a header, dotted keys or inline, and is extended in kind."""

import json
import re
import tomllib
from dataclasses import dataclass, field
from typing import Any

from kronicle_shims.hosts.settings.jsonc import Keys

_BOM = "\ufeff"
_STRING = r'"""(?:[^\\]|\\.)*?"{3,5}|' + r"'''.*?'{3,5}|" + r'"(?:[^"\\]|\\.)*"|' + r"'[^']*'"
_TOKEN = re.compile(rf"""{_STRING}|#[^\n]*|[\[\]{{}},=\n]|[^\s\[\]{{}},=#"'{_BOM}]+""", re.DOTALL)
_Tokens = list[re.Match[str]]


@dataclass
class _TomlNode:
    """A value from its key on, or a table's header. The top level has an empty header."""

    path: Keys
    start: int
    end: int
    is_header: bool = False
    children: list["_TomlNode"] = field(default_factory=list)
    comma: int | None = None  # The one that follows it.


def loads(text: str) -> Any:
    return tomllib.loads(text.removeprefix(_BOM))


def insert(text: str, parent: Keys, key: str | None, value: object) -> str:
    holders = (node for node in _nodes(text) if parent[: len(node.path)] == node.path)
    holder = max(holders, key=lambda node: len(node.path))
    path = parent if key is None else (*parent, key)
    rest = path[len(holder.path) :]
    if not holder.is_header:
        at = holder.children[-1].end if holder.children else holder.end - 1
        added = _pair(rest, value) if rest else _inline(value)
        return text[:at] + (", " if holder.children else "") + added + text[at:]
    newline = "\r\n" if "\r\n" in text else "\n"
    is_dotted = any(child.path[len(holder.path)] in rest[:1] for child in holder.children)
    if is_dotted or (len(rest) == 1 and not isinstance(value, dict)):
        at = _line_end(text, (holder.children or [holder])[-1].end)
        return text[:at] + newline + _pair(rest, value) + text[at:]
    table = newline.join(_table(path, value))
    if not text.removeprefix(_BOM):
        return text + table + newline
    return text + newline + (table + newline if text.endswith("\n") else newline + table)


def delete(text: str, keys: Keys) -> str:
    """One value can be spread over several lines and tables. Comments on lines of their own stay."""
    while found := [
        (holder, node)
        for holder in _nodes(text)
        for node in (holder, *holder.children)
        if node.path[: len(keys)] == keys and (node.is_header or node is not holder)
        if holder.is_header or len(holder.path) < len(keys)
    ]:
        holder, node = found[-1]
        text = _without_line(text, node) if holder.is_header else _without_item(text, holder, node)
        if isinstance(keys[-1], int):  # The next item has this number now.
            break
    return text


def _without_line(text: str, node: _TomlNode) -> str:
    before, after = text[: node.start].rstrip(" \t"), text[_line_end(text, node.end) :]
    if not before.endswith("\n"):
        return before + re.sub(r"\A\r?\n", "", after)
    # The blank line that came with a header goes with it.
    return re.sub(rf"(\r?\n){{1,{2 if node.is_header else 1}}}\Z", "", before) + after


def _without_item(text: str, holder: _TomlNode, node: _TomlNode) -> str:
    cuts = [(len(text[: node.start].rstrip(" \t")), node.end)]
    commas = [child.comma for child in holder.children if child.comma is not None]
    if commas:
        comma = commas[-1] if node.comma is None else node.comma
        cuts.append((comma, comma + 1))
    for first, last in sorted(cuts, reverse=True):
        text = text[:first] + text[last:]
    return text


def _line_end(text: str, position: int) -> int:
    return position + len(text[position:].partition("\n")[0].removesuffix("\r"))


def _table(path: Keys, value: object) -> list[str]:
    if not isinstance(value, dict):
        path, value = path[:-1], {path[-1]: value}
    if len(value) == 1 and isinstance(inner := next(iter(value.values())), dict):
        return _table((*path, *value), inner)
    return [f"[{_dotted(path)}]", *(_pair((key,), item) for key, item in value.items())]


def _pair(path: Keys, value: object) -> str:
    return f"{_dotted(path)} = {_inline(value)}"


def _dotted(path: Keys) -> str:
    return ".".join(key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _inline(key) for key in map(str, path))


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(_pair((key,), item) for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _nodes(text: str) -> list[_TomlNode]:
    """All of them, in the order of the text, which `loads` has accepted."""
    tokens = [token for token in _TOKEN.finditer(text + "\n") if token[0][0] != "#"][::-1]
    tables = [_TomlNode((), 0, 0, is_header=True)]
    while tokens:
        if tokens[-1][0] == "\n":
            tokens.pop()
        elif tokens[-1][0] == "[":
            line = _take_until(tokens, "\n")
            tables.append(_TomlNode(_path(line, ""), line[0].start(), line[-1].end(), is_header=True))
        else:
            tables[-1].children.append(_member(tokens, tables[-1].path))
    return [node for table in tables for node in _walk(table)]


def _walk(node: _TomlNode) -> list[_TomlNode]:
    return [node, *(each for child in node.children for each in _walk(child))]


def _member(tokens: _Tokens, table: Keys) -> _TomlNode:
    key = _take_until(tokens, "=")
    tokens.pop()
    return _value(tokens, table + _path(key, "=0"), key[0].start())


def _value(tokens: _Tokens, path: Keys, start: int) -> _TomlNode:
    if tokens[-1][0] not in ("[", "{"):
        return _TomlNode(path, start, _take_until(tokens, ",", "]", "}", "\n")[-1].end())
    node, is_array = _TomlNode(path, start, start), tokens.pop()[0] == "["
    while tokens[-1][0] not in ("]", "}"):
        if tokens[-1][0] == "\n":
            tokens.pop()
        elif tokens[-1][0] == ",":
            node.children[-1].comma = tokens.pop().start()
        elif is_array:
            node.children.append(_value(tokens, (*path, len(node.children)), tokens[-1].start()))
        else:
            node.children.append(_member(tokens, path))
    node.end = tokens.pop().end()
    return node


def _take_until(tokens: _Tokens, *stops: str) -> _Tokens:
    taken = []
    while tokens[-1][0] not in stops:
        taken.append(tokens.pop())
    return taken


def _path(tokens: _Tokens, suffix: str) -> Keys:
    """What a key or a header names. A table in an array of tables gets the number -1, which nobody asks for."""
    data, path = tomllib.loads("".join(token[0] for token in tokens) + suffix), []
    while data and isinstance(data, dict):
        key, data = data.popitem()
        path.append(key)
    return (*path, -1) if isinstance(data, list) else tuple(path)
