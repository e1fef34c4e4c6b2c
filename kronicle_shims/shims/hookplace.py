"""Where git looks for a repository's pre-push hook, and whether that folder is the repository's alone."""

import os
from dataclasses import dataclass
from pathlib import Path

from kronicle_shims.errors import KronicleError
from kronicle_shims.git.run import answer


@dataclass(frozen=True)
class HookPlace:
    folder: str
    shared: str  # Why a change here would reach beyond this clone, or "".


def find(cwd: str) -> HookPlace | None:
    """None outside a repository."""
    common = _git(cwd, "rev-parse", "--git-common-dir")
    if common is None:
        return None
    top = _git(cwd, "rev-parse", "--show-toplevel")
    start = top or cwd  # Git resolves a relative core.hooksPath from the top.
    folder = os.path.realpath(os.path.join(start, _git(start, "rev-parse", "--git-path", "hooks") or ""))
    if Path(folder).is_relative_to(os.path.realpath(os.path.join(cwd, common))):
        return HookPlace(folder, "")
    if not top or not Path(folder).is_relative_to(os.path.realpath(top)):
        return HookPlace(folder, "is outside this repository, so others may share it")
    # This fails for a tracked file too. husky's folder passes: it is generated, and ignores itself.
    ignored = _git(top, "check-ignore", "--", os.path.join(folder, "pre-push")) is not None
    return HookPlace(folder, "" if ignored else "is part of the working tree, so the hook could be committed")


def repository_of(folder: str) -> str:
    """Where to ask git about the repository that a hooks folder is in."""
    parent = Path(folder).parent
    return str(parent.parent if parent.name == ".git" else parent)


def successor(folder: str) -> HookPlace | None:
    """Where git looks now, if it has stopped looking in `folder`."""
    place = find(repository_of(folder))
    return place if place and place.folder != folder else None


def require(cwd: str) -> HookPlace:
    place = find(cwd)
    if place is None:
        raise KronicleError(
            f"git finds no repository at {cwd}. Run this inside one, with git on PATH, or leave out the hook."
        )
    return place


def _git(cwd: str, *words: str) -> str | None:
    output = answer(cwd, *words, env=os.environ, timeout=30)
    return output and output.removesuffix("\n")
