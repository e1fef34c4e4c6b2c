"""Path patterns: `*`, `?` and `[a-c]` within a name, and `**` for any number of folders."""

import os
from fnmatch import fnmatchcase

from kronicle_shims import inputs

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
        elif _has_wildcard(part):
            listed = ((place, name) for place in places for name in inputs.names_in(place))
            places = {os.path.join(place, name) for place, name in listed if _name_matches(part, name)}
        else:
            places = {os.path.join(place, part) for place in places}
    return sorted(place for place in places if inputs.is_file(place))


def files_matching(pattern: str) -> list[str]:
    """For a pattern that is an absolute path."""
    drive, rest = os.path.splitdrive(pattern)
    return expand(drive + os.sep, rest.replace(os.sep, "/").lstrip("/"))


def named_by(path: str) -> list[str]:
    """A folder stands for the Markdown files below it."""
    return expand(path, "**/*.md") if os.path.isdir(path) else [path]


def _folders_below(top: str) -> list[str]:
    found = [top] if inputs.is_folder(top) else []
    for folder in found:
        found += [
            os.path.join(folder, name) for name in inputs.subfolders_of(folder) if name not in _NEVER_SEARCHED
        ]
    return found


def _name_matches(pattern: str, name: str) -> bool:
    """`fnmatchcase` compiles each pattern, which is slow, and most are plain names."""
    return pattern == name or (_has_wildcard(pattern) and fnmatchcase(name, pattern.replace("[^", "[!")))


def _has_wildcard(part: str) -> bool:
    return any(character in part for character in "*?[")
