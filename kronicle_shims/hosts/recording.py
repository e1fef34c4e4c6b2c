"""Turns what an agent was shown, and what it wrote, into reads."""

from __future__ import annotations

import os

from kronicle_shims.hosts import coverage, replacing
from kronicle_shims.ledger import documents, knowledge, reads, tracking
from kronicle_shims.ledger.disk import Unreadable, read_bytes
from kronicle_shims.ledger.sources import Source, as_text
from kronicle_shims.text.blocks import split
from kronicle_shims.text.decode import normalise
from kronicle_shims.text.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.hosts.events import Edited, Shown
    from kronicle_shims.ledger.workspace import Workspace

_EDIT = "edit"


class OnDisk:
    """A file as it is now, or when it held `data`. `text` still has its secrets. Raises Unreadable."""

    def __init__(self, workspace: Workspace, path: str, data: bytes | None = None) -> None:
        data = read_bytes(path) if data is None else data
        self.source = Source(path, data, workspace.key)
        self.text = as_text(path, data)

    def ordinals(self, first: int, last: int | None, output: str | None) -> list[int] | None:
        shown = coverage.lines_shown(self.text, first, last, output)
        return coverage.blocks_shown(self.text, split(self.source.text, self.source.is_markdown), shown)


def record_shown(workspace: Workspace, actor: str, shown: Shown, via: str) -> None:
    try:
        file = OnDisk(workspace, shown.path)
    except Unreadable:
        return
    if shown.is_repeat and set(_versions_read(workspace, actor, file)) - {file.source.text}:
        return
    output = shown.text and normalise(shown.text)
    if shown.is_the_file and output is not None and "\ufffd" not in output:  # That marks a failed decoding.
        _record_version(workspace, actor, file, output, via)
    elif output and (earlier := _printed_before_a_change(workspace, file, shown, output)):
        ordinals = earlier.ordinals(shown.first, shown.last, None)
        _record_source(workspace, actor, file, earlier.source, via, ordinals=ordinals)
    else:
        ordinals = file.ordinals(shown.first, shown.last, output)
        _record_source(workspace, actor, file, file.source, via, ordinals=ordinals)


def chain(workspace: Workspace, actor: str, path: str) -> None:
    """For a file that is about to be printed. By the end of a long shell line, it may have another text."""
    try:
        source = OnDisk(workspace, path).source
    except Unreadable:
        return
    known = documents.by_path(workspace.local, source.real_path)
    if not (known and tracking.holds(known, source)):
        tracking.track(workspace.local, source, actor)


def record_edit(workspace: Workspace, actor: str, edit: Edited) -> None:
    """An edit that cannot be told apart from anybody else's is not recorded, and so stays pending."""
    try:
        file = OnDisk(workspace, edit.path)
    except Unreadable:
        return
    if edit.content is not None:
        _record_version(workspace, actor, file, normalise(edit.content), _EDIT)
        return
    for before in _possible_befores(workspace, actor, file, edit):
        after = replacing.applied(before, edit.replacements)
        # Only the host's own account is believed where the disk does not bear it out.
        if after is not None and (edit.before is not None or _is_text_of(file, after, workspace.key)):
            edited_from = redact(before, workspace.key) if before.strip() else None
            _record_version(workspace, actor, file, after, _EDIT, edited_from=edited_from)
            return


def record_deletion(workspace: Workspace, actor: str, path: str) -> None:
    document = documents.by_path(workspace.local, os.path.realpath(path))
    if document and not os.path.lexists(path):
        reads.change(
            workspace.local, actor, retire=reads.of_documents(workspace.local, actor, [document.doc_id])
        )


def _versions_read(workspace: Workspace, actor: str, file: OnDisk) -> list[str]:
    store = workspace.local
    document = documents.by_path(store, file.source.real_path)
    held = reads.of_documents(store, actor, [document.doc_id]) if document else []
    return [documents.text_at(store, read.seq) for read in held]


def _printed_before_a_change(workspace: Workspace, file: OnDisk, shown: Shown, output: str) -> OnDisk | None:
    """The version that was last chained, if `output` has all those lines of it, and they are not the file's now."""
    known = documents.by_path(workspace.local, file.source.real_path)
    if known is None or (text := documents.text_at(workspace.local, known.seq)) == file.source.text:
        return None
    then, now = (
        coverage.squeezed("\n".join(version.split("\n")[shown.first - 1 : shown.last])) + "\n"
        for version in (text, file.source.text)
    )
    output = coverage.squeezed(redact(output, workspace.key)) + "\n"
    if then.strip() and then in output and not (now in output and then in now):
        return OnDisk(workspace, shown.path, text.encode())
    return None


def _record_version(
    workspace: Workspace, actor: str, file: OnDisk, text: str, via: str, *, edited_from: str | None = None
) -> None:
    source = file.source
    if not _is_text_of(file, text, workspace.key):
        source = Source(source.path, text.encode(errors="replace"), workspace.key)
    _record_source(workspace, actor, file, source, via, edited_from=edited_from)


def _record_source(
    workspace: Workspace,
    actor: str,
    file: OnDisk,
    source: Source,
    via: str,
    *,
    ordinals: list[int] | None = None,
    edited_from: str | None = None,
) -> None:
    """If the file has changed since the agent had `source`, both versions are chained and the change is pending."""
    if ordinals == []:
        return
    store = workspace.local
    with store.writing():
        document = tracking.track(store, source, actor, own=via == _EDIT)
        read = knowledge.Shown(document, source, ordinals=ordinals, edited_from=edited_from)
        knowledge.record(store, actor, [read], via=via)
        if source is not file.source:
            tracking.track(store, file.source, actor)


def _is_text_of(file: OnDisk, text: str, key: bytes) -> bool:
    return coverage.squeezed(redact(text, key)) == coverage.squeezed(file.source.text)


def _possible_befores(workspace: Workspace, actor: str, file: OnDisk, edit: Edited) -> list[str]:
    if edit.before is not None:
        return [normalise(edit.before)]
    known = documents.by_path(workspace.local, file.source.real_path)
    chained = [documents.text_at(workspace.local, known.seq)] if known else []
    read = _versions_read(workspace, actor, file)
    undone = replacing.undone(file.text, edit.replacements, guide=next(iter(read + chained), ""))
    return chained + ([] if undone is None else [undone]) + read
