"""What git has to do with a change: going back in history is no news, and what came with a pull says so."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from kronicle_shims import inputs
from kronicle_shims.gate.causes import changed, unread
from kronicle_shims.gate.change import Change, Origin, What, compare
from kronicle_shims.gate.findings import Excused, Notice, Pending, Stale
from kronicle_shims.gate.readers import Reader
from kronicle_shims.gate.scope import relative
from kronicle_shims.git import history, projects, refs
from kronicle_shims.git.history import Move
from kronicle_shims.git.projects import Project
from kronicle_shims.git.run import GitFailed
from kronicle_shims.ledger import file_text
from kronicle_shims.ledger.file_text import Unreadable, as_text
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.secrets.masking import redact
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import Block, is_markdown, source, split

_MOST_MOVES = 50  # The latest. Each costs a question to git.
_MOST_NAMED = 3


class InGit(NamedTuple):
    """The file `path` of a checkout, and the moves of its HEAD since the file was read.

    `read_at` is the commit of that read, or "". For a read in another checkout, the moves are the recent ones.
    """

    checkout: Project
    path: str
    read_at: str
    moves: list[Move]
    reader: Reader
    key: bytes

    def changed_by(self) -> Iterator[Move]:
        """Latest first."""
        latest = reversed(self.moves[-_MOST_MOVES:])
        return (move for move in latest if history.touches(self.checkout.root, move, self.path))

    def text_at(self, commit: str) -> str | None:
        return committed_text(self.checkout.root, commit, self.path, self.reader, self.key)

    def blocks_at(self, commit: str) -> list[Block]:
        return split(self.text_at(commit) or "", is_markdown(self.path))


def committed_text(root: str, commit: str, path: str, reader: Reader, key: bytes) -> str | None:
    """As the ledger would hold it. Raises GitFailed."""
    also_read = filter(None, (relative(item.document.path, item.read.root) for item in reader.relied))
    data = history.file_at(root, commit, path, also_read)
    return None if data is None else _as_stored(path, data, key)


def in_git(stale: Stale, key: bytes) -> InGit | None:
    checkout = projects.containing(os.path.dirname(stale.origin.path)) if stale.origin.path else None
    if checkout is None or not (path := relative(inputs.real_path(stale.origin.path), checkout.root)):
        return None
    read = stale.reliance.read if stale.reliance else _first_read_in(stale, checkout)
    start = read.position if read else None
    if read and start and read.root == checkout.root:
        return InGit(checkout, path, start.commit, history.moves_since(checkout, start), stale.reader, key)
    return InGit(
        checkout, path, start.commit if start else "", history.recent_moves(checkout), stale.reader, key
    )


def unless_older(stale: Stale, key: bytes) -> Stale:
    """If git cannot answer, the change stands as it is."""
    with suppress(GitFailed, OSError):
        file = in_git(stale, key) if _is_change_of_text(stale) else None
        if file and file.read_at and (_has_gone_back(stale, file) or _is_only_behind(stale, file)):
            return _under_former_name(stale, key) or stale.excused(older=history.branch(file.checkout))
    return stale


def explained(stale: Stale, key: bytes) -> Stale:
    """With a note on each change that came with a pull, a switch of branch or the like."""
    with suppress(GitFailed, OSError):
        if _is_change_of_text(stale) and (file := in_git(stale, key)):
            return _with_arrivals(stale, file)
    return stale


def find(workspace: Workspace, pending: Pending) -> Iterator[Notice]:
    """One warning for each older branch."""
    older: dict[str, list[str]] = {}
    for stale in pending.harmless:
        is_here = pending.scope.covers(stale.reliance.read if stale.reliance else None)
        if is_here and isinstance(stale.remedy, Excused) and stale.remedy.older:
            path = stale.origin.path
            older.setdefault(stale.remedy.older, []).append(relative(path, pending.scope.folder) or path)
    for branch, paths in older.items():
        names = list(dict.fromkeys(paths))
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        yield Notice(
            f"warning: {branch} is older than what you read of {', '.join(names[:_MOST_NAMED])}{more}. "
            "What you read still holds."
        )


@lru_cache(maxsize=8)
def _as_stored(path: str, data: bytes, key: bytes) -> str | None:
    try:
        return redact(as_text(path, data), key)
    except Unreadable:
        return None


def _is_change_of_text(stale: Stale) -> bool:
    """A required file must be read on whichever branch."""
    is_required = stale.origin.cause == unread.NAME and stale.origin.note != unread.NEW_INSTRUCTIONS
    return bool(stale.changes) and not is_required


def _first_read_in(stale: Stale, checkout: Project) -> Read | None:
    """For a file that was never read: it was not there when the reader began."""
    if stale.origin.cause != unread.NAME:
        return None
    held = (item.read for item in stale.reader.relied if item.read.root == checkout.root)
    return min((read for read in held if read.position), key=lambda read: read.read_id, default=None)


def _has_gone_back(stale: Stale, file: InGit) -> bool:
    """Only a move of HEAD takes a file back. A text that was restored by hand is news, even once committed."""
    is_stand_in = stale.reliance is not None and stale.reliance.read.root != file.checkout.root
    # If no move changed it, the text that was read was never committed. It may be stashed for a switch.
    last = next(file.changed_by(), None)
    if not (
        is_stand_in or (not last.is_commit if last else any(move.verb == "checkout" for move in file.moves))
    ):
        return False
    # A pull goes back only if somebody has rewritten the branch, and that is news.
    if last and last.verb == "pull" and history.has_news(file.checkout.root, last.old, last.new, file.path):
        return False
    if stale.source is None and inputs.has_entry(stale.origin.path):
        return False
    head = refs.head(file.checkout)
    is_as_committed = file.text_at(head) == (stale.source.text if stale.source else None)
    return is_as_committed and not history.has_news(file.checkout.root, head, file.read_at, file.path)


def _is_only_behind(stale: Stale, file: InGit) -> bool:
    """The file has been edited on an older branch, and the reader knows those edits, as it does its own."""
    back = next((move for move in file.changed_by() if not move.is_commit), None)
    if not (back and back.verb != "pull" and isinstance(stale.remedy, changed.NewText)):
        return False
    if history.has_news(file.checkout.root, back.new, file.read_at, file.path):
        return False
    view, _, markdown, _ = stale.remedy.comparison
    there, at_read = (
        {change.key for change in compare(view, file.text_at(commit) or "", markdown).changes(stale.origin)}
        for commit in (back.new, file.read_at)
    )
    return (there - at_read).issuperset(change.key for change in stale.changes)


def _under_former_name(stale: Stale, key: bytes) -> Stale | None:
    """A branch that lacks the reader's move of a file still has the file, and may have news in it."""
    if stale.source or not stale.reliance:
        return None
    names = filter(inputs.is_file, reversed(stale.reliance.read.note(changed.FORMER_NAMES) or []))
    try:
        found = file_text.load(next(names, ""), key)
    except Unreadable:
        return None
    there = changed.against(stale.reader, stale.reliance, found.path, found.text, found.is_markdown, key)
    return unless_older(there._replace(source=found), key) if there.changes else None


def _with_arrivals(stale: Stale, file: InGit) -> Stale:
    """A change came with the latest move that made or unmade it, if that one made it."""
    left, arrivals = dict(enumerate(stale.changes)), dict[int, str]()
    for move in file.changed_by():
        before, after = (_placed(file.blocks_at(commit)) for commit in (move.old, move.new))
        for number, change in list(left.items()):
            if (is_made := _is_made(change, after)) != _is_made(
                change, before
            ) or change.what is What.REORDERED:
                del left[number]
                arrivals[number] = _arrival(move) if is_made and not move.is_commit else ""
        if not left:
            break
    changes = tuple(
        change._replace(origin=_noted(change.origin, arrivals.get(number, "")))
        for number, change in enumerate(stale.changes)
    )
    origins = {change.origin for change in changes}
    return stale._replace(changes=changes, origin=origins.pop() if len(origins) == 1 else stale.origin)


def _placed(blocks: list[Block]) -> set[tuple[tuple[str, ...], str | None]]:
    return {(block.path, text) for block in blocks for text in (block.content, source(block))}


def _is_made(change: Change, placed: set[tuple[tuple[str, ...], str | None]]) -> bool:
    if change.what in (What.MISSING, What.UNREAD):
        return bool(placed) == (change.what is What.UNREAD)
    if change.what is What.REMOVED:
        return (change.heading_path, change.old_text) not in placed
    return (change.heading_path, change.new_text) in placed


def _arrival(move: Move) -> str:
    if move.verb == "checkout":
        return f"came with a switch of branch, to {move.message.rpartition(' to ')[2]}"
    if move.verb == "commit":  # It ended a merge that had conflicts.
        return "came with a merge"
    if move.verb in ("pull", "merge", "rebase", "reset", "revert", "cherry-pick"):
        return f"came with a {move.verb}"
    return "came with another commit"


def _noted(origin: Origin, arrival: str) -> Origin:
    return origin._replace(note="; ".join(filter(None, (origin.note, arrival))))
