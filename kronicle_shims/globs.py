"""Path patterns, without `re`: `*`, `?` and `[a-c]` within a name, and `**` for any number of folders."""

from __future__ import annotations

import os

_NEVER_SEARCHED = (".git", "node_modules")


def matches(pattern: str, path: str) -> bool:
    names = path.split("/")
    reached = {0}
    for part in pattern.split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _name_matches(part, names[at])}
        if not reached:
            return False
    return len(names) in reached


def expand(folder: str, pattern: str) -> list[str]:
    """The files below `folder`, which is taken literally, that match. `**` follows no link to a folder."""
    places = {folder}
    for part in (pattern + "/*" if pattern.endswith("**") else pattern).split("/"):
        if part == "**":
            places = {below for place in places for below in _folders_below(place)}
        elif any(character in part for character in "*?["):
            listed = ((place, name) for place in places for name in _names(place))
            places = {os.path.join(place, name) for place, name in listed if _name_matches(part, name)}
        else:
            places = {os.path.join(place, part) for place in places}
    return sorted(place for place in places if os.path.isfile(place))


def named_by(path: str) -> list[str]:
    """A folder stands for the Markdown files below it."""
    return expand(path, "**/*.md") if os.path.isdir(path) else [path]


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _folders_below(top: str) -> list[str]:
    found = []
    for folder, children, _ in os.walk(top):
        found.append(folder)
        children[:] = [child for child in children if child not in _NEVER_SEARCHED]
    return found


def _name_matches(pattern: str, name: str) -> bool:
    if pattern == name:
        return True
    reached, position = {0}, 0
    while position < len(pattern) and reached:
        close = pattern.find("]", position + 2) if pattern[position] == "[" else -1
        token = pattern[position : max(position, close) + 1]
        position += len(token)
        if token == "*":
            reached = set(range(min(reached), len(name) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(name) and _character_matches(token, name[at])}
    return len(name) in reached


def _character_matches(token: str, character: str) -> bool:
    if len(token) == 1:
        return token in ("?", character)
    negated = token[1] in "!^"
    members = token[1 + negated : -1]
    ranges = [members[at - 1 : at + 2] for at in range(1, len(members) - 1) if members[at] == "-"]
    listed = character in members and (character != "-" or members.count("-") > len(ranges))
    return negated != (listed or any(span[0] <= character <= span[2] for span in ranges))
