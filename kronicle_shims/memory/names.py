"""From a name that a user gives to the document that it means."""

import os

from kronicle_shims.ledger import blocks, documents, lookup
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.outputs import kinds
from kronicle_shims.memory.facts import remember
from kronicle_shims.memory.session import Session
from kronicle_shims.store.base import Store


def named(session: Session, name: str) -> tuple[Store, Document] | None:
    """A file by path or slug, then a source, a fact or a stored document, then any by its id or a block's."""
    if not name.isprintable():
        return None
    workspace = session.workspace
    real = os.path.realpath(os.path.join(session.cwd, name))
    file = documents.by_path(workspace.local, real) or documents.by_slug(workspace.local, name)
    if file and file.path:
        return workspace.local, file
    source = kinds.named(workspace.data_dir, name, session.cwd)
    if output := source and documents.by_slug(workspace.local, source.slug):
        return workspace.local, output
    if found := remember.find(session, name) or lookup.find_slug(workspace, name):
        return found
    for store in workspace.stores:
        block = blocks.by_id(store, name)
        if document := documents.by_id(store, block.doc_id if block else name):
            return store, document
    return None
