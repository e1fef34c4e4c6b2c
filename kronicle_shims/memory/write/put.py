"""Putting a whole document."""

import os
from collections.abc import Sequence
from typing import Any, NotRequired

from kronicle_shims.errors import KronicleError
from kronicle_shims.git import projects
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger import catalog, documents, events, stored_documents
from kronicle_shims.ledger.documents import Document
from kronicle_shims.memory import answers, arguments, cursors, project_documents
from kronicle_shims.memory.answers import ChainHead, TypedDict
from kronicle_shims.memory.blocks import listing
from kronicle_shims.memory.blocks.listing import ListedBlock
from kronicle_shims.memory.cursors import Advisory
from kronicle_shims.memory.session import Session
from kronicle_shims.memory.write import note_sources
from kronicle_shims.memory.write.note_sources import Lineage, SourceRef
from kronicle_shims.secrets import masking

_MOST_LISTED = 100
_MOST_CHARACTERS = 2_000_000


class BlockCounts(TypedDict):
    total: int
    listed: int
    added: int
    kept: int
    retired: int


class Redaction(TypedDict):
    field: str
    detector: str
    line: int


class Written(TypedDict):
    revision: int
    head: ChainHead
    stale_write_advisory: Advisory
    redactions: NotRequired[list[Redaction]]
    lineage: NotRequired[Lineage]


class PutResult(Written):
    doc_id: str
    slug: str
    title: str
    chain_seq: int
    blocks: list[ListedBlock]
    block_counts: BlockCounts
    blocks_truncated: bool
    blocks_next: str | None
    events: int
    source: NotRequired[dict[str, Any]]
    warnings: NotRequired[list[str]]


def put_document(
    session: Session,
    slug: str,
    title: str,
    markdown: str,
    *,
    idempotency_key: str | None = None,
    source_path: str | None = None,
    bind_git: bool = False,
    redact_secrets: bool = False,
    derived_from: Sequence[SourceRef] | None = None,
    cursor: str | None = None,
) -> PutResult:
    """An empty `derived_from` says that the text has no sources. Without one, they are inferred."""
    workspace, store = session.workspace, session.workspace.library
    _check(slug, title, markdown)
    text = stored_documents.cleared(workspace, "markdown", markdown, redact=redact_secrets)
    request = stored_documents.Put(slug, text, title, projects.current(session.cwd), redact_secrets)
    if idempotency_key is not None:
        request.idempotency_key = arguments.chainable(workspace, "idempotency_key", idempotency_key, 200)
    if source_path or bind_git:
        request.details["source"] = _source(session, source_path, bind_git)
    advisory = cursors.write_advisory(session, cursor)
    with store.writing():
        previous = documents.by_slug(store, slug)
        if previous and not previous.root:
            request.project = None  # It applied everywhere, and this call cannot ask for that.
        stored = put(session, request, derived_from)
        document = stored.document
        listed = listing.of_version(store, events.get(store, document.seq))
    listed = listed if stored.events else listing.as_unchanged(listed)
    is_cut = len(listed) > _MOST_LISTED
    result: PutResult = {
        "doc_id": document.doc_id,
        "slug": slug,
        "title": document.title,
        "revision": document.revision,
        "chain_seq": document.seq,
        "head": answers.shown_head(stored.head),
        "blocks": listed[:_MOST_LISTED],
        "block_counts": _counts(listed),
        "blocks_truncated": is_cut,
        "blocks_next": listing.page_uri(slug, document.revision, _MOST_LISTED) if is_cut else None,
        "events": stored.events,
        "stale_write_advisory": advisory,
    }
    if source := request.details.get("source"):
        result["source"] = source
        if source["text_hash"] != document.markdown_hash:
            result["warnings"] = [
                "The text is not that of its source file, so only what is in both can be acted on."
            ]
    if redact_secrets and (found := redactions(markdown=markdown, title=title)):
        result["redactions"] = found
    if request.derived_from:
        result["lineage"] = note_sources.described(request.derived_from)
    return result


def put(
    session: Session, request: stored_documents.Put, derived_from: Sequence[SourceRef] | None = None
) -> stored_documents.Stored:
    """`stored_documents.put`, with the text's sources worked out, and with facts kept out of its reach."""
    if request.slug.startswith(catalog.FACT_PREFIX):
        raise KronicleError(
            f"slugs that start with {catalog.FACT_PREFIX} are those of facts. Use `remember`, or another slug.",
            code="invalid_slug",
        )
    store = session.workspace.library
    with store.writing():
        if derived_from is None:
            request.derived_from = _unnamed_sources(session, request, documents.by_slug(store, request.slug))
        else:
            request.derived_from = note_sources.named(session, derived_from)
        stored = stored_documents.put(session.workspace, request, session.actor)
    note_sources.mark_write(session)
    return stored


def _unnamed_sources(
    session: Session, request: stored_documents.Put, previous: Document | None
) -> list[note_sources.Entry]:
    """A copy of a file has that for its source, and the same text keeps its own."""
    if previous and previous.markdown_hash == content_hash(request.text):
        return list(previous.described.get("derived_from", ()))
    if "source" in request.details:
        return []
    return note_sources.inferred(session, request.text, previous.doc_id if previous else None)


def redactions(**fields: str) -> list[Redaction]:
    return [
        {"field": name, "detector": finding.detector, "line": finding.line}
        for name, text in fields.items()
        for finding in masking.scan(text)
    ]


def _check(slug: str, title: str, markdown: str) -> None:
    stored_documents.check_slug(slug)
    arguments.sized("title", title, 300)
    if len(markdown) > _MOST_CHARACTERS:
        raise KronicleError(
            f"the markdown has more than {_MOST_CHARACTERS:,} characters. Split it.",
            code="document_too_large",
        )
    arguments.sized("markdown", markdown, _MOST_CHARACTERS, code="empty_content")


def _source(session: Session, source_path: str | None, bind_git: bool) -> dict[str, Any]:
    if not source_path:
        raise KronicleError("bind_git needs a file. Give source_path.", code="invalid_source")
    path = os.path.join(session.cwd, source_path)
    text_hash = project_documents.load(path, session.workspace.key).text_hash
    return {**stored_documents.source_of(path, bind_git=bind_git), "text_hash": text_hash}


def _counts(listed: list[ListedBlock]) -> BlockCounts:
    statuses = [entry["status"] for entry in listed]
    return {
        "total": len(listed),
        "listed": min(len(listed), _MOST_LISTED),
        "added": statuses.count("created"),
        "kept": statuses.count("unchanged"),
        "retired": statuses.count("tombstoned") + sum("supersedes" in entry for entry in listed),
    }
