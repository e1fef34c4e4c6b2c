"""Files whose truth is on disk: starting and ending their tracking, and chaining what happens to them."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from kronicle_shims.git import projects
from kronicle_shims.git.projects import Project
from kronicle_shims.ledger import chain, documents, file_text, versions
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import EventType
from kronicle_shims.ledger.file_text import Source, Unreadable
from kronicle_shims.ledger.readers import reads
from kronicle_shims.ledger.versions import Version
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import is_markdown

DISK = "disk"  # The actor of a change that was found, and whose author is not known.


def track(
    store: Store,
    source: Source,
    actor: str,
    *,
    kind: str = "",
    everywhere: bool | None = None,
    own: bool = False,
) -> Document:
    """Makes the ledger hold the file as `source` has it.

    `kind` is "instruction", "memory" or "file". It and `everywhere` stay as they were unless given.
    A change is chained as the actor's only if it is `own`; otherwise the actor merely came across it.
    """
    with store.writing():
        previous = documents.by_path(store, source.real_path)
        was_tracked = previous is not None and previous.on_disk
        # A check compares a read with the file, not with the chain. But the hook's front lists, once an epoch,
        # the tracked files that are not Markdown, so a new one of those concerns everyone.
        with store.affecting() if was_tracked or is_markdown(source.real_path) else nullcontext():
            version = _version(previous, source, kind, everywhere)
            document = versions.commit(store, previous, version, DISK if was_tracked and not own else actor)
            if previous and previous.described.get("global") != version.details.get("global"):
                reads.rescope(store, document)
        return document


def refresh(workspace: Workspace, tracked: Iterable[Document]) -> list[Document]:
    """Chains what has happened on disk to these documents, and returns those that it changed.

    It takes the write lock only if there is something to chain.
    """
    store, changed = workspace.local, []
    for document in tracked:
        if document.on_disk and not _matches_disk(document, workspace.key):
            with store.writing():
                changed += _chain_disk_state(workspace, document.doc_id)
    return changed


def holds(document: Document, source: Source) -> bool:
    return versions.is_current(document, _version(document, source, "", None))


def mark_missing(store: Store, document: Document, problem: str) -> None:
    if document.state == documents.TRACKED:
        payload = {"doc_id": document.doc_id, "slug": document.slug, "reason": f"the file {problem}"}
        with store.affecting():
            chain.append(store, DISK, [(EventType.DOCUMENT_MISSING, payload)])


def rename(store: Store, document: Document, source: Source) -> None:
    """Chains that the file now lies at the path of `source`. Its readers are still told that it moved away."""
    project = _project_of(source)
    payload = {
        "doc_id": document.doc_id,
        "from_slug": document.slug,
        "slug": slug_of(source),
        "revision": document.revision,
        "reason": "the file was moved",
        "details": _details(document.described, source, project, "", None),
    }
    chain.append(store, DISK, [(EventType.DOCUMENT_RENAMED, payload)])


def untrack(store: Store, document: Document, actor: str) -> None:
    """Nobody relies on the file any more. Its history stays."""
    with store.writing():
        chain.append(
            store, actor, [(EventType.DOCUMENT_UNTRACKED, {"doc_id": document.doc_id, "slug": document.slug})]
        )
        for read in reads.select(store, "doc_id = ?", (document.doc_id,)):
            reads.change(store, read.actor_id, retire=[read], active=False)


def slug_of(source: Source) -> str:
    real_path, project = source.real_path, _project_of(source)
    root = project.root if project else os.path.dirname(real_path)
    return f"{projects.folder_key(root)}/{os.path.relpath(real_path, root).replace(os.sep, '/')}"


def _matches_disk(document: Document, key: bytes) -> bool:
    try:
        return holds(document, file_text.load(document.path, key))
    except Unreadable:
        return document.state == documents.MISSING


def _chain_disk_state(workspace: Workspace, doc_id: str) -> list[Document]:
    """Reads the file under the lock, so that an older text is never chained after a newer one."""
    store = workspace.local
    [document] = documents.select(store, "doc_id = ?", (doc_id,))
    if not document.on_disk:
        return []
    try:
        source = file_text.load(document.path, workspace.key)
    except Unreadable as error:
        mark_missing(store, document, error.problem)
    else:
        if source.real_path == document.path:
            track(store, source, DISK)
        else:
            mark_missing(store, document, "has become a link")
    return [now for now in documents.select(store, "doc_id = ?", (doc_id,)) if now.row() != document.row()]


def _version(previous: Document | None, source: Source, kind: str, everywhere: bool | None) -> Version:
    project = _project_of(source)
    details = _details(previous.described if previous else {}, source, project, kind, everywhere)
    slug = previous.slug if previous else slug_of(source)
    return Version(
        slug, previous.title if previous else os.path.basename(source.real_path), source.text, details
    )


def _project_of(source: Source) -> Project | None:
    named = projects.named_by_environment()
    inside = named if named and source.real_path.startswith(named.root + os.sep) else None
    return projects.containing(os.path.dirname(source.real_path)) or inside


def _details(
    before: dict[str, Any], source: Source, project: Project | None, kind: str, everywhere: bool | None
) -> dict[str, Any]:
    kind = kind or before.get("source", {}).get("kind", "file")
    details: dict[str, Any] = {"truth": "disk", "source": {"kind": kind, "path": source.real_path}}
    if not source.is_markdown:
        details["syntax"] = "plain"
    if before.get("global") if everywhere is None else everywhere:
        details["global"] = True
    elif project or "project" in before:  # KRONICLE_PROJECT may have named it, and not be set now.
        details["project"] = project.as_json() if project else before["project"]
    return details
