"""The documents that apply to a session, with the tracked ones brought up to date with the disk."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.scope import Scope, relative
from kronicle_shims.git import projects
from kronicle_shims.hashing import content_hash, fingerprint
from kronicle_shims.ledger import catalog, documents, file_text, tracked_files
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Source, Unreadable
from kronicle_shims.store.base import Row, Store
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import split

_MOST_FILES_KEPT = 5000


@dataclass
class File:
    source: Source
    text_hash: str
    _held_by: Row | None = None

    def is_held_by(self, document: Document) -> bool:
        """The ledger's answer, which a running server asks for only once."""
        row = document.row()
        if row != self._held_by and tracked_files.holds(document, self.source):
            self._held_by = row
        return row == self._held_by

    @cached_property
    def texts(self) -> set[str]:
        """Of its blocks, whether it is cut as Markdown or not."""
        return {block.content for markdown in (True, False) for block in split(self.source.text, markdown)}


_files: dict[str, File] = {}


def load(path: str, key: bytes) -> File:
    """Always reads the file, but searches the same bytes for secrets only once. Raises Unreadable."""
    data = file_text.read_bytes(path)
    file = _files.get(path)
    if file is None or file.source.fingerprint != fingerprint(data, key):
        if len(_files) > _MOST_FILES_KEPT:
            _files.clear()
        source = Source(path, data, key)
        file = _files[path] = File(source, content_hash(source.text))
    return file


def held_source(document: Document, key: bytes) -> Source | None:
    """A tracked document's file, if it still is that version."""
    try:
        file = load(document.path, key) if document.on_disk else None
    except Unreadable:
        return None
    return file.source if file and file.is_held_by(document) else None


def tracked(workspace: Workspace, scope: Scope) -> list[Document]:
    return catalog.tracked(workspace.local, scope.projects)


def refresh(workspace: Workspace, found: Iterable[Document]) -> list[str]:
    """Chains what has happened on disk. Returns a sentence for each file whose change could not be chained."""
    failures = []
    for document in found:
        try:
            if document.on_disk and not held_source(document, workspace.key):
                tracked_files.refresh(workspace, [document])
        except KronicleError as error:
            failures.append(f"{document.path} has changed, and its new text could not be recorded: {error}")
    return failures


def refreshed(workspace: Workspace, store: Store, document: Document) -> Document:
    if not document.on_disk:
        return document
    refresh(workspace, [document])
    return documents.by_id(store, document.doc_id) or document


def in_other_checkouts(found: list[Document], scope: Scope) -> list[Document]:
    """The files of other worktrees and clones for which this checkout has its own."""
    roots = {project.root for project in scope.projects}
    own = {_name(document, scope) for document in found if document.root in roots}
    return [
        document
        for document in found
        if document.root not in roots and (name := _name(document, scope)) and name in own
    ]


def project_keys(scope: Scope) -> list[str]:
    return [projects.folder_key(project.root) for project in scope.projects]


def _name(document: Document, scope: Scope) -> tuple[str, str] | None:
    project = document.project and scope.project_of(document.project)
    return (project.root, relative(document.path, document.root)) if project else None
