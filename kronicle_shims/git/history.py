"""Where a checkout's HEAD has been, and what a file said there. Questions that need git raise GitFailed."""

import io
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from kronicle_shims.git import refs
from kronicle_shims.git.projects import Project, own_git_dir, read_git_file
from kronicle_shims.git.run import GitFailed, git_bytes, own_environment

_RECENT = 16 * 1024  # Bytes of a reflog.
_PATIENCE = 3  # Seconds, for one question.
_MOST_AT_ONCE = 200  # Files.


class Position(NamedTuple):
    """HEAD's commit, and the length of its reflog. Only that shows a HEAD that has left and come back."""

    commit: str
    logged: int


class Move(NamedTuple):
    """One step of HEAD. `message` is the reflog's, or "" where none is kept."""

    old: str
    new: str
    message: str = ""

    @property
    def verb(self) -> str:
        return self.message.partition(":")[0].partition(" ")[0]

    @property
    def is_real(self) -> bool:
        """The reflog also has entries that stay in place, or that begin or end a name."""
        return self.old != self.new and all(commit.strip("0") for commit in (self.old, self.new))

    @property
    def is_commit(self) -> bool:
        """A commit records the files as they are. Any other move rewrites them."""
        return self.verb == "commit" and not self.message.startswith("commit (merge)")


def position(checkout: Project) -> Position | None:
    if not (commit := refs.head(checkout)):
        return None
    try:
        return Position(commit, os.path.getsize(_reflog(checkout)))
    except OSError:
        return Position(commit, 0)


def moves_since(checkout: Project, start: Position) -> list[Move]:
    """Oldest first."""
    head, moves = refs.head(checkout), _logged(checkout, start.logged)
    if not (moves and moves[0].old == start.commit and moves[-1].new == head):  # It is off, or was pruned.
        moves = [Move(start.commit, head)]
    return [move for move in moves if move.is_real]


def recent_moves(checkout: Project) -> list[Move]:
    now = position(checkout)
    return [move for move in _logged(checkout, max(0, now.logged - _RECENT)) if move.is_real] if now else []


def branch(checkout: Project) -> str:
    """The branch that is checked out, or else the commit, for a person."""
    head = read_git_file(os.path.join(own_git_dir(checkout.root), "HEAD")).strip()
    name = head.removeprefix("ref: refs/heads/")
    return f"commit {head[:10]}" if name == head else f"branch {name}"


def touches(root: str, move: Move, path: str) -> bool:
    return path in _listed(root, "diff-tree", "-r", move.old, move.new)


def brought_by(root: str, move: Move) -> str:
    """The commit that came from elsewhere. A merge commit also holds what was here before."""
    parents = _ask(root, "rev-parse", f"{move.new}^@").decode().split()
    return parents[1] if len(parents) > 1 and parents[0] == move.old else move.new


def file_at(root: str, commit: str, path: str, likely_next: Iterable[str] = ()) -> bytes | None:
    """None if that commit has no such file. Starting git is what costs, so it is asked for the next ones too."""
    known = _files_known(root, commit)
    if path not in known:
        others = islice((other for other in likely_next if other not in known), _MOST_AT_ONCE)
        paths = [each for each in dict.fromkeys([path, *others]) if "\n" not in each]
        asked = "".join(f"{commit}:{each}\n" for each in paths)
        answers = io.BytesIO(_run(root, "cat-file", "--batch", stdin=asked))
        for each in paths:
            header = re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)\n", answers.readline())
            data = answers.read(int(header[2]) + 1)[:-1] if header else None
            known[each] = data if header and header[1] == b"blob" else None
    return known.get(path)


def has_news(root: str, head: str, earlier: str, path: str) -> bool:
    """Whether `head` has a change to the file that `earlier` lacks."""
    fork = _ask(root, "merge-base", head, earlier).decode().strip()
    if fork == head:
        return False
    # The log also has a change that was reverted. One question answers for all files with that ending.
    alike = "*" + re.sub(r"\W", "?", os.path.splitext(path)[1])
    return touches(root, Move(fork, head), path) or path in _listed(
        root, "log", "--format=", "--no-follow", "--no-show-signature", head, f"^{earlier}", "--", alike
    )


def fork_point(checkout: Project, head: str, other: Project, commit: str) -> str:
    """The newest commit that `head` shares with a commit of `other`, which may be another clone. "" for none."""
    try:
        objects = os.path.join(other.git_dir, "objects")
        return _ask(checkout.root, "merge-base", head, commit, borrowed=objects).decode().strip()
    except GitFailed:
        return ""


def _logged(checkout: Project, offset: int) -> list[Move]:
    try:
        with open(_reflog(checkout), "rb") as file:
            file.seek(offset)
            lines = file.read().decode(errors="replace")
    except OSError:
        return []
    return [
        Move(*found) for found in re.findall(r"(?m)^([0-9a-f]{40,}) ([0-9a-f]{40,}) [^\t\n]*\t?(.*)", lines)
    ]


def _reflog(checkout: Project) -> str:
    return os.path.join(own_git_dir(checkout.root), "logs", "HEAD")


@lru_cache(maxsize=16)
def _files_known(root: str, commit: str) -> dict[str, bytes | None]:
    return {}


@lru_cache(maxsize=256)
def _listed(root: str, verb: str, *words: str) -> frozenset[str]:
    return frozenset(os.fsdecode(_run(root, verb, "-z", "--name-only", "--no-renames", *words)).split("\0"))


@lru_cache(maxsize=256)
def _ask(root: str, *words: str, borrowed: str = "") -> bytes:
    """Each question names commits by their ids, so its answer never changes."""
    return _run(root, *words, borrowed=borrowed)


def _run(root: str, *words: str, stdin: str = "", borrowed: str = "") -> bytes:
    env = own_environment() | {"GIT_NO_LAZY_FETCH": "1"}
    if borrowed:
        env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = borrowed
    return git_bytes(root, *words, stdin=os.fsencode(stdin), timeout=_PATIENCE, env=env)
