"""Chaining changes to files as they happen. The gate never depends on this, so here file times may be trusted."""

import os
import time
from collections.abc import Callable, Iterator

from kronicle_shims.git.run import GitFailed, git
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger import documents, file_text, tracked_files
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Source, Unreadable
from kronicle_shims.store.workspace import Workspace

_Stamp = tuple[int, ...] | None
_MOVED_WITHIN_NS = 10 * 10**9


class Watcher:
    """`wanted` lists the files to watch. One that it has listed stays watched, also under a new name."""

    def __init__(self, workspace: Workspace, actor: str, wanted: Callable[[], list[str]]) -> None:
        self.workspace, self.actor, self.wanted = workspace, actor, wanted
        self.seen: dict[str, _Stamp] = {}
        self.chained: dict[str, _Stamp] = {}

    def look(self) -> Iterator[str]:
        """Chains what has changed and then stood still since the last look, and yields a line for each.

        An editor's save can pass through an empty or absent file, and that is no version.
        """
        paths = {*self.seen, *map(os.path.realpath, self.wanted())}
        now = {path: _stamp(path) for path in sorted(paths)}
        still = [path for path, stamp in now.items() if stamp == self.seen.get(path, ())]
        self.seen = now
        # Files that are gone come first, so that a moved one is not taken for a new one.
        for path in sorted(still, key=lambda path: now[path] is not None):
            if now[path] != self.chained.get(path, ()):
                yield from self._chain(path) if now[path] else self._chain_absence(path)
                self.chained[path] = now[path]

    def _chain(self, path: str) -> list[str]:
        store = self.workspace.local
        before = documents.by_path(store, path)
        if before:
            return [_describe(document) for document in tracked_files.refresh(self.workspace, [before])]
        try:
            return [
                _describe(tracked_files.track(store, file_text.load(path, self.workspace.key), self.actor))
            ]
        except Unreadable as error:
            return [f"skipped {path}: it {error.problem}"]

    def _chain_absence(self, path: str) -> list[str]:
        store = self.workspace.local
        with store.writing():
            document = documents.by_path(store, path)
            moved = self._moved_to(document) if document and document.state == documents.TRACKED else None
            if document and moved:
                tracked_files.rename(store, document, moved)
                self.seen.setdefault(moved.real_path, None)
                return [f"renamed {path} to {moved.real_path}"]
        return self._chain(path) if document else []

    def _moved_to(self, document: Document) -> Source | None:
        """An untracked file with the same text, that has the old one's inode or has just appeared."""
        old = self.chained.get(document.path)
        for path in dict.fromkeys([*self.seen, *_neighbours(document)]):
            stamp = _stamp(path)
            if stamp and (stamp[0] > time.time_ns() - _MOVED_WITHIN_NS or (old and stamp[1] == old[1])):
                try:
                    source = file_text.load(path, self.workspace.key)
                except Unreadable:
                    continue
                is_same = (content_hash(source.text), source.is_markdown) == (
                    document.markdown_hash,
                    document.is_markdown,
                )
                if is_same and not documents.by_path(self.workspace.local, source.real_path):
                    return source
        return None


def _neighbours(document: Document) -> list[str]:
    folder = os.path.dirname(document.path)
    found = [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []
    try:
        listed = git(document.root, "ls-files", "-z", "-co", "--exclude-standard") if document.root else ""
    except GitFailed:
        listed = ""
    return found + [os.path.join(document.root, name) for name in listed.split("\0") if name]


def _describe(document: Document) -> str:
    if document.state == documents.MISSING:
        return f"missing {document.path}"
    return f"revision {document.revision} of {document.path}"


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ctime_ns, status.st_ino, status.st_mtime_ns, status.st_size
