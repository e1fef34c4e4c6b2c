"""Getting a whole document by path or slug, to be shown and then recorded as read."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from kronicle_shims.errors import KronicleError
from kronicle_shims.ledger import blocks, documents, file_text, tracked_files
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Source
from kronicle_shims.ledger.outputs import kinds, latest
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.ledger.outputs.source import NoOutput, Output
from kronicle_shims.ledger.readers import record_read
from kronicle_shims.ledger.readers.record_read import Glimpse, Shown
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import split


class Opened(NamedTuple):
    """A file has a `source`; a stored document has a `document`; a command's has an `output`."""

    slug: str
    path: str
    text: str
    store: Store
    source: Source | None = None
    document: Document | None = None
    output: Output | None = None


def open_document(workspace: Workspace, name: str, cwd: str, renew: Renew = Renew.ALWAYS) -> Opened:
    """A file of that name wins over a source's name, and that over a slug. The store is not written."""
    path = os.path.join(cwd, name)
    if not os.path.isfile(path) and (opened := open_slug(workspace, name, cwd, renew)):
        return opened
    if not os.path.lexists(path):
        raise KronicleError(
            f"{name} does not exist, as a file or as a slug. Check the name.", code="unknown_document"
        )
    return _open_file(workspace, path)


def open_slug(workspace: Workspace, slug: str, cwd: str, renew: Renew = Renew.ALWAYS) -> Opened | None:
    """By a source's name or by slug, whatever file has that name."""
    if output := open_output(workspace, slug, cwd, renew):
        return output
    if not (found := find_slug(workspace, slug)):
        return None
    store, document = found
    if document.path:
        return _open_file(workspace, document.path)
    return Opened(document.slug, "", documents.text_at(store, document.seq), store, document=document)


def _open_file(workspace: Workspace, path: str) -> Opened:
    source = file_text.load(path, workspace.key)
    return Opened(tracked_files.slug_of(source), source.path, source.text, workspace.local, source=source)


def open_output(workspace: Workspace, name: str, cwd: str, renew: Renew = Renew.ALWAYS) -> Opened | None:
    """None if no source whose truth is a command's output has that name or slug."""
    try:
        known = documents.by_slug(workspace.local, name) if name.isprintable() else None
        if known and known.is_output:
            source = kinds.of_document(workspace.data_dir, known)
        elif named := kinds.named(workspace.data_dir, name, cwd):
            source = named
        else:
            return None
        output = latest.read(workspace, source, renew)
    except NoOutput as error:
        raise NoOutput(f"{name} cannot be read: {error}.") from None
    return Opened(source.slug, "", output.text, workspace.local, output=output)


def find(workspace: Workspace, name: str, cwd: str) -> tuple[Store, Document] | None:
    """What the ledger has under a name: a file by path or slug, then a source, then any by slug or id."""
    if not name.isprintable():
        return None
    local = workspace.local
    file = documents.by_path(local, os.path.realpath(os.path.join(cwd, name))) or documents.by_slug(
        local, name
    )
    if file and file.path:
        return local, file
    source = kinds.named(workspace.data_dir, name, cwd)
    if output := source and documents.by_slug(local, source.slug):
        return local, output
    by_id = ((store, document) for store in workspace.stores if (document := find_id(store, name)))
    return find_slug(workspace, name) or next(by_id, None)


def find_id(store: Store, given: str) -> Document | None:
    """By its own id, or that of any block that it has had."""
    block = blocks.by_id(store, given)
    return documents.by_id(store, block.doc_id if block else given)


def find_slug(workspace: Workspace, slug: str) -> tuple[Store, Document] | None:
    """The fleet's document wins over a local one, but the server is never asked about a tracked file."""
    if not slug.isprintable():
        return None
    local = documents.by_slug(workspace.local, slug)
    shared = (
        documents.by_slug(workspace.library, slug)
        if workspace.store_url and not (local and local.path)
        else None
    )
    if shared:
        return workspace.library, shared
    return (workspace.local, local) if local else None


def record(actor: str, opened: Sequence[Opened], *, via: str, is_sure: bool = True) -> None:
    """Unless it `is_sure` that the actor got the texts, they are guarded and nothing is cleared."""
    for store in dict.fromkeys(item.store for item in opened):
        with store.writing():
            shown: dict[str, Shown] = {}
            for item in (item for item in opened if item.store is store):
                document = tracked_files.track(store, item.source, actor) if item.source else item.document
                document = item.output.chain(store) if item.output else document
                assert document
                if document.doc_id in shown:  # By another name.
                    record_read.record(store, actor, [shown[document.doc_id]], via=via)
                shown[document.doc_id] = Shown(document, item.source)
                if not is_sure:
                    glimpse = Glimpse(unsure=range(len(split(item.text, document.is_markdown))))
                    shown[document.doc_id] = Shown(document, item.source, ordinals=(), glimpse=glimpse)
            record_read.record(store, actor, list(shown.values()), via=via)
