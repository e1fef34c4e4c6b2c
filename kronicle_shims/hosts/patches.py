"""The edits in an `apply_patch` call."""

from __future__ import annotations

from kronicle_shims.hosts.events import Edited, Event, Replacement


def add_patch(event: Event, patch: str) -> None:
    for section in patch.replace("\n*** End of File", "").split("\n*** ")[1:]:
        header, *lines = section.split("\n")
        action, _, name = header.partition(" File: ")
        path = event.path(name.strip())
        if action in ("Add", "Update"):
            event.edited.append(Edited(path, _replacements(lines)))
        elif action == "Delete":
            event.deleted.append(path)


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
