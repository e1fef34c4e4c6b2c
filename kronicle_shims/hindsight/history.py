"""Every version of one fact, stored document or tracked file."""

import heapq
from dataclasses import dataclass

from kronicle_shims.errors import KronicleError
from kronicle_shims.hindsight import revisions
from kronicle_shims.hindsight.revisions import Revision
from kronicle_shims.ledger import documents, file_text
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Unreadable
from kronicle_shims.ledger.history import versions
from kronicle_shims.ledger.tracked_files import DISK
from kronicle_shims.memory import arguments
from kronicle_shims.memory.names import named
from kronicle_shims.memory.session import Session
from kronicle_shims.store.base import Store
from kronicle_shims.text.display import safe


@dataclass
class DocumentHistory:
    """Oldest first. `texts` has what a fact said, by seq; a document is too long to repeat."""

    document: Document
    versions: list[Revision]
    texts: dict[int | None, str]

    def as_json(self) -> dict[str, object]:
        document = self.document
        return {
            "doc_id": document.doc_id,
            "doc_slug": safe(document.slug),
            "path": document.path or None,
            "versions": [
                {**version.as_json(), "text": self.texts.get(version.seq) or None}
                for version in self.versions
            ],
        }


def history(session: Session, name: str) -> DocumentHistory:
    """`name` is a path, a fact's key, a slug, or the id of a document or block. This is not a read."""
    store, document = _find(session, name)
    found = DocumentHistory(document, [], {})
    is_fact = "fact" in document.described
    with store.reading():
        states = revisions.state_events(store, document.doc_id)
        for event in heapq.merge(versions(store, document.doc_id), states, key=lambda event: event.seq):
            found.versions.append(revisions.of_event(store, document, event))
            if is_fact:
                found.texts[event.seq] = safe(event.payload.get("markdown", "")).strip()
        found.versions += _unchained(store, document, session.workspace.key) if document.on_disk else []
    return found


def _find(session: Session, name: str) -> tuple[Store, Document]:
    arguments.sized("name", name, 4096)
    found = named(session, name)
    if found is None:
        raise KronicleError(
            f"the ledger has no fact, document or tracked file named {name[:200]}. "
            "Check the name, or start a file's history with `kronicle track`.",
            code="unknown_document",
        )
    return found


def _unchained(store: Store, document: Document, key: bytes) -> list[Revision]:
    """What has happened to the file since a command last looked at it."""
    try:
        source = file_text.load(document.path, key)
        text, problem = source.text, "" if source.real_path == document.path else "has become a link"
    except Unreadable as error:
        text, problem = "", error.problem
    if problem:
        missing = Revision("missing", DISK, reason=f"the file {problem}")
        return [] if document.state == documents.MISSING else [missing]
    chained = documents.text_at(store, document.seq)
    if text == chained and document.state == documents.TRACKED:
        return []
    changes = revisions.difference(document, chained, text)
    same = "restored" if document.state == documents.MISSING else "restated"
    return [Revision("changed" if changes else same, DISK, changes=changes)]
