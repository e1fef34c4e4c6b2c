"""Listing and reading documents, for a client that has no shell."""

import json
from typing import TypeVar

from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import read_pending
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import catalog, history, lookup
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.memory import arguments, project_documents
from kronicle_shims.memory.answers import TypedDict
from kronicle_shims.memory.blocks import listing
from kronicle_shims.memory.blocks.listing import ListedBlock
from kronicle_shims.memory.facts import stored_facts
from kronicle_shims.memory.pending import find_pending, notices
from kronicle_shims.memory.session import Served, Session
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.base import Store

_PAGE = 1000
Found = TypeVar("Found")


class RecentDocument(TypedDict):
    slug: str
    title: str
    revision: int
    updated_at: str


class Listed(RecentDocument):
    uri: str


class BlocksPage(TypedDict):
    doc_id: str
    slug: str
    revision: int
    total: int
    offset: int
    blocks: list[ListedBlock]
    next: str | None


class DocumentText(TypedDict):
    actor_id: str
    doc_slug: str | None
    path: str | None
    text: str
    remaining: int
    warnings: list[str]


def present_documents(session: Session, scope: Scope) -> list[tuple[Store, Document]]:
    """Those that apply and can be read, newest first."""
    found = [
        (store, document)
        for store in session.workspace.stores
        for document in catalog.readable(store, scope.projects)
        if not stored_facts.is_forgotten(document)
    ]
    return sorted(found, key=lambda pair: (pair[1].updated_at, pair[1].seq), reverse=True)


def list_documents(session: Session, limit: int = 200) -> list[Listed]:
    project_documents.refresh(session.workspace, project_documents.tracked(session.workspace, session.scope))
    return [
        {
            "slug": document.slug,
            "title": mask(document.title),
            "revision": document.revision,
            "updated_at": document.updated_at,
            "uri": listing.uri(document.slug),
        }
        for _, document in present_documents(session, session.scope)[:limit]
    ]


def blocks_page(session: Session, slug: str, revision: int, offset: int) -> BlocksPage:
    arguments.within("offset", offset, 0, 100_000_000)
    store, document = _or_unknown(lookup.find_slug(session.workspace, slug), slug)
    document = project_documents.refreshed(session.workspace, store, document)
    newest_first = history.versions_newest_first(store, document.doc_id)
    version = next((each for each in newest_first if each.payload["revision"] <= revision), None)
    if version is None or revision > document.revision:
        raise KronicleError(f"{slug} has no revision {revision}. Its newest is {document.revision}.")
    listed, stop = listing.of_version(store, version), offset + _PAGE
    return {
        "doc_id": document.doc_id,
        "slug": slug,
        "revision": revision,
        "total": len(listed),
        "offset": offset,
        "blocks": listed[offset:stop],
        "next": listing.page_uri(slug, revision, stop) if stop < len(listed) else None,
    }


def read_document(
    session: Session, slug: str | None = None, *, path: str | None = None, pending: bool = False
) -> Served[DocumentText]:
    if [slug is not None, path is not None, pending].count(True) != 1:
        raise KronicleError("a read needs one thing to read. Give one of slug, path and pending.")
    if pending:
        return _next_page(session)
    workspace = session.workspace
    opened = (
        _or_unknown(lookup.open_slug(workspace, slug, session.cwd), slug)
        if slug is not None
        else lookup.open_document(workspace, path or "", session.cwd)
    )
    reading = _reading(session, mask(opened.text))
    reading["doc_slug"], reading["path"] = opened.slug, opened.path or None
    size = len(json.dumps(reading, ensure_ascii=False).encode(errors="replace"))
    if not (is_sure := read_pending.fits(workspace, session.actor, size)):
        reading["warnings"].append(read_pending.MAY_BE_CUT.format("pending=true"))
    return Served(
        reading,
        lambda: read_pending.record_whole(workspace, session.actor, [opened], "read", is_sure=is_sure),
    )


def _next_page(session: Session) -> Served[DocumentText]:
    found = find_pending(session, session.scope, Renew.ALWAYS)
    page = read_pending.next_page(found, session.cwd)
    reading = _reading(session, page.text)
    reading["remaining"], reading["warnings"] = page.remaining, notices(found)
    return Served(reading, lambda: read_pending.record(session.workspace, page.sections))


def _reading(session: Session, text: str) -> DocumentText:
    return {
        "actor_id": session.actor,
        "doc_slug": None,
        "path": None,
        "text": text,
        "remaining": 0,
        "warnings": [],
    }


def _or_unknown(found: Found | None, slug: str) -> Found:
    if found is None:
        raise KronicleError(f"there is no document {slug[:200]}. Check the slug.", code="unknown_document")
    return found
