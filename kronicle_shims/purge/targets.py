"""From the names that an operator gives to all that holds their text, and to what could bring a text back."""

import os
from collections.abc import Iterator, Sequence

from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.freezes import project_of
from kronicle_shims.gate.readers import UPSTREAM_SUFFIX
from kronicle_shims.gate.scope import inside
from kronicle_shims.ledger import documents, file_text, history
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.file_text import Unreadable
from kronicle_shims.ledger.purge.cleaner import Cleaner
from kronicle_shims.ledger.purge.whole_documents import WholeDocuments
from kronicle_shims.memory.facts import stored_facts
from kronicle_shims.memory.names import named
from kronicle_shims.memory.session import Session
from kronicle_shims.store.workspace import Workspace


def of_names(session: Session, names: Sequence[str]) -> WholeDocuments:
    """A folder stands for the files below it, and a file includes what was read of it upstream."""
    workspace = session.workspace
    files = [(each, path) for each in documents.select(workspace.local) if (path := _tracked_at(each))]
    held = history.of_types(workspace.library, [EventType.FACT_HELD])
    doc_ids: set[str] = set()
    held_ids: set[str] = set()
    for name in names:
        real = os.path.realpath(os.path.join(session.cwd, name))
        found = [exact[1]] if (exact := named(session, name)) else []
        if not found or found[0].path:
            found += [each for each, path in files if name and inside(path, real)]
        found += filter(None, [documents.by_slug(workspace.local, d.slug + UPSTREAM_SUFFIX) for d in found])
        waited = [event for event in held if _is_held_as(session, event, name, found)]
        if not found and not waited:
            raise KronicleError(
                f"the ledger has no fact, document or tracked file named {name[:200]}, so nothing was purged. "
                "Check the name, or give a text with --text-from.",
                code="unknown_document",
            )
        doc_ids.update(each.doc_id for each in found)
        held_ids.update(event.fields["event_id"] for event in waited)
    return WholeDocuments(doc_ids, held_ids)


def origins_holding(workspace: Workspace, cleaner: Cleaner) -> Iterator[str]:
    """The files that still have what is purged, and the commands that last printed it."""
    doc_ids = cleaner.doc_ids if isinstance(cleaner, WholeDocuments) else set()
    for store in workspace.stores:
        for document in documents.select(store, "state <> ?", (documents.UPSTREAM,)):
            if not cleaner.text and document.doc_id not in doc_ids:
                continue
            if document.is_output:
                if cleaner.is_in(documents.text_at(store, document.seq)):
                    yield f"the output of {document.title}"
            elif path := (document.described.get("source") or {}).get("path"):
                try:
                    now = file_text.load(path, workspace.key).text
                except Unreadable:
                    continue
                if cleaner.is_in(now):
                    yield path


def _tracked_at(document: Document) -> str:
    described = document.described
    return str(described["source"]["path"]) if described.get("truth") in ("disk", "upstream") else ""


def _is_held_as(session: Session, event: Event, name: str, found: list[Document]) -> bool:
    key, project = event.payload["fact"]["key"], project_of(event)
    if name == f"held-{event.seq}":
        return True
    facts = [each for each in found if each.described.get("fact", {}).get("key") == key]
    if any(stored_facts.is_at_home(each, project) for each in facts):
        return True
    return key == stored_facts.as_key(name) and session.scope.covers(project)
