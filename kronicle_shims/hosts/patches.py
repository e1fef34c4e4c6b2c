"""The edits in an `apply_patch` call. Whether they were applied, the disk tells."""

import re

from kronicle_shims.front.payload import Envelope
from kronicle_shims.hosts.activity import Activity, Edited, Replacement


def patched(event: Envelope) -> Activity:
    parts = event.patched()
    return Activity(
        edited=[
            Edited(path, _replacements(lines.split("\n") if lines else []))
            for action, path, lines in parts
            if action in ("Add", "Update")
        ],
        deleted=[path for action, path, _ in parts if action == "Delete"],
    )


def moves(event: Envelope) -> list[tuple[str, str]]:
    """From where to where."""
    found = re.findall(r"(?m)^\*\*\* Update File: (.*)\n\*\*\* Move to: (.*)", event.patch)
    return [(event.path(old.strip()), event.path(new.strip())) for old, new in found]


def _replacements(lines: list[str]) -> list[Replacement]:
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        else:
            hunks[-1].append(line)
    return [Replacement(_side(hunk, without="+"), _side(hunk, without="-")) for hunk in hunks if hunk]


def _side(hunk: list[str], without: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk if not line.startswith(without))
