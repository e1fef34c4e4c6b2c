"""Turns what an agent was shown, and what it wrote, into reads."""

from __future__ import annotations

import os

from kronicle_shims.hosts import coverage
from kronicle_shims.ledger import documents, knowledge, reads, tracking
from kronicle_shims.ledger.disk import Unreadable, read_bytes
from kronicle_shims.ledger.sources import Source, as_text
from kronicle_shims.text.blocks import split
from kronicle_shims.text.decode import normalise
from kronicle_shims.text.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kronicle_shims.hosts.events import Edited, Replacement, Shown
    from kronicle_shims.ledger.workspace import Workspace


class OnDisk:
    """A file as it is now. `text` still has its secrets, as the agent saw them. Raises Unreadable."""

    def __init__(self, workspace: Workspace, path: str) -> None:
        data = read_bytes(path)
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
    if shown.is_repeat and _knows_another_version(workspace, actor, file):
        return
    output = shown.text and normalise(shown.text)
    if shown.is_the_file and output is not None and "\ufffd" not in output:  # That marks a failed decoding.
        _record_version(workspace, actor, file, output, via)
    elif (ordinals := file.ordinals(shown.first, shown.last, output)) != []:
        with workspace.local.writing():
            document = tracking.track(workspace.local, file.source, actor)
            read = knowledge.Shown(document, file.source, ordinals=ordinals)
            knowledge.record(workspace.local, actor, [read], via=via)


def record_edit(workspace: Workspace, actor: str, edit: Edited) -> None:
    """An edit that cannot be told apart from anybody else's is not recorded, and so stays pending."""
    try:
        file = OnDisk(workspace, edit.path)
    except Unreadable:
        return
    if edit.content is not None:
        _record_version(workspace, actor, file, normalise(edit.content), "edit", own=True)
        return
    for before in _possible_befores(workspace, file, edit):
        after = _replaced(before, edit.replacements)
        # Only the host's own account is believed where the disk does not bear it out.
        if after is not None and (edit.before is not None or _is_text_of(file, after, workspace.key)):
            edited_from = redact(before, workspace.key) if before.strip() else None
            _record_version(workspace, actor, file, after, "edit", own=True, edited_from=edited_from)
            return


def record_deletion(workspace: Workspace, actor: str, path: str) -> None:
    document = documents.by_path(workspace.local, os.path.realpath(path))
    if document and not os.path.lexists(path):
        reads.change(
            workspace.local, actor, retire=reads.of_documents(workspace.local, actor, [document.doc_id])
        )


def _knows_another_version(workspace: Workspace, actor: str, file: OnDisk) -> bool:
    store = workspace.local
    document = documents.by_path(store, file.source.real_path)
    held = reads.of_documents(store, actor, [document.doc_id]) if document else []
    return any(documents.text_at(store, read.seq) != file.source.text for read in held)


def _record_version(
    workspace: Workspace,
    actor: str,
    file: OnDisk,
    text: str,
    via: str,
    *,
    own: bool = False,
    edited_from: str | None = None,
) -> None:
    """If the file has changed since the agent had `text`, both versions are chained and the change is pending."""
    store, source = workspace.local, file.source
    if not _is_text_of(file, text, workspace.key):
        source = Source(source.path, text.encode(errors="replace"), workspace.key)
    with store.writing():
        document = tracking.track(store, source, actor, own=own)
        knowledge.record(store, actor, [knowledge.Shown(document, source, edited_from=edited_from)], via=via)
        if source is not file.source:
            tracking.track(store, file.source, actor)


def _is_text_of(file: OnDisk, text: str, key: bytes) -> bool:
    return coverage.squeezed(redact(text, key)) == coverage.squeezed(file.source.text)


def _possible_befores(workspace: Workspace, file: OnDisk, edit: Edited) -> list[str]:
    if edit.before is not None:
        return [normalise(edit.before)]
    known = documents.by_path(workspace.local, file.source.real_path)
    found = [documents.text_at(workspace.local, known.seq)] if known else []
    undone: str | None = file.text.removesuffix("\n") + "\n"
    for made in reversed(edit.replacements):
        new = normalise(made.new)
        undone = undone.replace(new, normalise(made.old)) if undone and undone.count(new) == 1 else None
    return found if undone is None else [*found, undone]


def _replaced(text: str, replacements: Sequence[Replacement]) -> str | None:
    """A replacement of nothing adds to the end."""
    text += "\n" if text and not text.endswith("\n") else ""
    for made in replacements:
        old, new = normalise(made.old), normalise(made.new)
        if old not in text:
            return None
        text = text.replace(old, new, -1 if made.everywhere else 1) if old else text + new
    return text
