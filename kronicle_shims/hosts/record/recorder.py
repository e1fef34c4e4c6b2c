"""Turns what an agent was shown, and what it wrote, into reads."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property

from kronicle_shims.errors import KronicleError
from kronicle_shims.hosts.activity import Edited
from kronicle_shims.hosts.record import edits, matching
from kronicle_shims.hosts.record.matching import Seen
from kronicle_shims.ledger import documents, tracked_files
from kronicle_shims.ledger.file_text import Source, Unreadable, as_text, check_name, read_bytes
from kronicle_shims.ledger.readers import reads, unrecorded
from kronicle_shims.ledger.readers.unrecorded import CHAIN, DELETION, EDIT, READ, Entry
from kronicle_shims.secrets.masking import redact
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import split
from kronicle_shims.text.decode import misread_lines, normalise


class OnDisk:
    """A file as it is now, or when it held `data`. `text` still has its secrets. Raises Unreadable."""

    def __init__(self, workspace: Workspace, path: str, data: bytes | None = None) -> None:
        self.path, self._key = path, workspace.key
        self._data = read_bytes(path) if data is None else data
        self.text = as_text(path, self._data)
        self.lines, self.misread = self.text.split("\n"), misread_lines(self._data)

    @cached_property
    def source(self) -> Source:
        return Source(self.path, self._data, self._key)

    @property
    def fingerprint(self) -> str:
        return self.source.fingerprint


class Recorder:
    """Gathers one event's reads without writing. `unguarded` says, by path, why a file's read is lost."""

    def __init__(self, workspace: Workspace, actor: str, parent: str = "") -> None:
        self.workspace, self.actor, self.parent = workspace, actor, parent
        self.entries: list[Entry] = []
        self.unguarded: dict[str, str] = {}

    def add(self, path: str, entries_of: Callable[..., list[Entry]], *details: object) -> None:
        """Whatever is wrong with one file costs that file alone."""
        try:
            if "\ufffd" in path and not os.path.lexists(path):  # The host could not spell it either.
                raise Unreadable(path, "has a name that is not UTF-8", "Rename it.")
            check_name(path)
            self.entries += entries_of(self.workspace, self.actor, path, *details)
        except Unreadable as error:
            if "\ufffd" in path or (os.path.exists(path) and not os.path.isdir(path)):
                self.unguarded[path] = error.problem
        except Exception as error:
            self.unguarded[path] = f"could not be recorded ({error})"

    def save(self, wait: float) -> bool:
        """False if the store could not be written."""
        for entry in self.entries:
            if not entry.actor:
                entry.actor, entry.parent = self.actor, self.parent
        try:
            if self.entries:
                self.unguarded |= unrecorded.write(self.workspace, self.entries, wait)
        except KronicleError as error:
            try:
                unrecorded.set_aside(self.workspace.data_dir, self.entries)
            except OSError:
                lost = (entry.path for entry in self.entries if entry.what == READ)
                self.unguarded |= dict.fromkeys(lost, f"could not be recorded ({error})")
            return False
        return True


def of_seen(file: OnDisk, shown: OnDisk, seen: Seen, via: str, removed: Sequence[str] = ()) -> list[Entry]:
    """For some lines of `shown`, which is the file or an earlier version, and some that a diff showed `removed`."""
    blocks = split(shown.source.text, shown.source.is_markdown)
    sure, unsure = matching.blocks_seen(shown.lines, blocks, seen)
    if not (sure or unsure or removed) and blocks:
        return []
    entries = _of_source(file, shown.source, via)
    if len(sure) < len(blocks) or not seen.is_one_run:
        entries[0].ordinals, entries[0].unsure, entries[0].removed = sure, unsure, list(removed)
    return entries


def of_unknown_version(file: OnDisk, via: str) -> list[Entry]:
    """The agent was given some other text than the file's, so all of that is pending unless it has read it."""
    [read] = _of_source(file, file.source, via)
    read.ordinals, read.unsure, read.owes_all = [], [], True
    return [read]


def of_loaded(
    workspace: Workspace,
    actor: str,
    path: str,
    via: str,
    kind: str = "instruction",
    everywhere: bool | None = None,
    last_line: int | None = None,
) -> list[Entry]:
    file = OnDisk(workspace, path)
    seen = None if last_line is None else Seen(range(1, last_line + 1))
    entries = of_seen(file, file, seen, via) if seen else _of_source(file, file.source, via)
    for entry in entries:
        entry.kind, entry.everywhere = kind, everywhere
    return entries


def of_nested(workspace: Workspace, actor: str, path: str) -> list[Entry]:
    """For a file that the host is not known to have loaded afresh: an earlier read stands."""
    real = os.path.realpath(path)
    aside = (entry for found in unrecorded.load(workspace.data_dir).values() for entry in found)
    if any(e.actor == actor and e.what == READ and e.source and e.source.real_path == real for e in aside):
        return []
    document = documents.by_path(workspace.local, real)
    if document and reads.of_documents(workspace.local, actor, [document.doc_id]):
        return []
    return of_loaded(workspace, actor, path, "loaded")


def of_printing(workspace: Workspace, actor: str, path: str) -> list[Entry]:
    """For a file that is about to be printed. By the end of a long shell line, it may have another text."""
    source = OnDisk(workspace, path).source
    known = documents.by_path(workspace.local, source.real_path)
    return [] if known and tracked_files.holds(known, source) else [Entry(CHAIN, path, source)]


def of_edit(workspace: Workspace, actor: str, path: str, edit: Edited) -> list[Entry]:
    """An edit that cannot be told apart from anybody else's is not recorded, and so stays pending."""
    file = OnDisk(workspace, path)
    if edit.content is not None:
        return of_version(workspace, file, normalise(edit.content), EDIT)
    for before in _possible_befores(workspace, actor, file, edit):
        after = edits.applied(before, edit.replacements)
        # Only the host's own account is believed where the disk does not bear it out.
        if after is not None and (edit.before is not None or _is_text_of(file, after, workspace.key)):
            edited_from = redact(before, workspace.key) if before.strip() else None
            return of_version(workspace, file, after, EDIT, edited_from=edited_from)
    return []


def of_deletion(workspace: Workspace, actor: str, path: str) -> list[Entry]:
    return [] if os.path.lexists(path) else [Entry(DELETION, path)]


def versions_read(workspace: Workspace, actor: str, file: OnDisk) -> list[str]:
    store = workspace.local
    document = documents.by_path(store, file.source.real_path)
    held = reads.of_documents(store, actor, [document.doc_id]) if document else []
    return [documents.text_at(store, read.seq) for read in held]


def of_version(
    workspace: Workspace, file: OnDisk, text: str, via: str, *, edited_from: str | None = None
) -> list[Entry]:
    source = file.source
    if not _is_text_of(file, text, workspace.key):
        source = Source(source.path, text.encode(errors="replace"), workspace.key)
    return _of_source(file, source, via, edited_from=edited_from)


def _of_source(file: OnDisk, source: Source, via: str, *, edited_from: str | None = None) -> list[Entry]:
    """If the file has changed since the agent had `source`, both versions are chained and the change is pending."""
    read = Entry(READ, source.path, source, via)
    read.edited_from = edited_from
    return [read] if source is file.source else [read, Entry(CHAIN, source.path, file.source)]


def _is_text_of(file: OnDisk, text: str, key: bytes) -> bool:
    return matching.squeezed(redact(text, key)) == matching.squeezed(file.source.text)


def _possible_befores(workspace: Workspace, actor: str, file: OnDisk, edit: Edited) -> list[str]:
    if edit.before is not None:
        return [normalise(edit.before)]
    known = documents.by_path(workspace.local, file.source.real_path)
    chained = [documents.text_at(workspace.local, known.seq)] if known else []
    read = versions_read(workspace, actor, file)
    undone = edits.undone(file.text, edit.replacements, guide=next(iter(read + chained), ""))
    return chained + ([] if undone is None else [undone]) + read
