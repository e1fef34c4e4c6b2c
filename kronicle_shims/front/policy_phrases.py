"""The `world` phrases of a repository's `.kronicle.toml`. Every local command asks, so `tomllib` is too slow.

`gate/policy_syntax.py` refuses a file from which this would read anything else than `tomllib` does.
"""

from __future__ import annotations

import os

from kronicle_shims import files
from kronicle_shims.front.calls import LOOKERS

FILE_NAME = ".kronicle.toml"


def world_in(folder: str) -> list[str]:
    """Those of the repository that holds the folder, and of any around it."""
    found = []
    for top in _repositories(folder):
        try:
            data = files.read(os.path.join(top, FILE_NAME))
        except OSError:
            continue
        found += phrases(data.decode("utf-16" if b"\0" in data[:4] else "utf-8", "replace"))
    return [phrase for phrase in found if may_name(phrase)]


def may_name(phrase: str) -> bool:
    return "".join(phrase.split()[:1]).lower() not in ("", "kronicle", *LOOKERS)


def phrases(text: str) -> list[str]:
    lines = text.lstrip("\ufeff").splitlines()
    for number, line in enumerate(lines):
        key, _, value = line.partition("=")
        if key.strip(" \t\"'") == "world":
            return _strings([value, *lines[number + 1 :]])
    return []


def _strings(lines: list[str]) -> list[str]:
    """Up to the end of the list."""
    found: list[str] = []
    for rest in lines:
        while (rest := rest.lstrip(" \t[,")) and not rest.startswith("#"):
            if rest[0] not in "\"'":
                return found
            phrase, _, rest = rest[1:].partition(rest[0])
            found.append(phrase)
    return found


def _repositories(folder: str) -> list[str]:
    found, child = [], "."
    try:
        folder = files.real(folder)
    except ValueError:  # No folder can have this name.
        return []
    while child:
        if os.access(os.path.join(folder, ".git"), os.F_OK):
            found.append(folder)
        folder, child = os.path.split(folder)
    return found
