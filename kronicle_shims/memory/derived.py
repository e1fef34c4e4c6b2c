"""The notes that were derived from other blocks, seen from their sources."""

from collections.abc import Iterator
from dataclasses import dataclass

from kronicle_shims.front import jsonlite
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import blocks, documents, lineage
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.lineage import ChangedSource
from kronicle_shims.memory import authority
from kronicle_shims.memory.delta import Happening
from kronicle_shims.memory.results import NoteRef
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace


@dataclass
class Outdated:
    """A note, one of its sources, and the event that changed that source."""

    document: Document
    note: BlockRow
    changed: ChangedSource
    cause: Happening


def outdated_by(workspace: Workspace, scope: Scope, ended: list[Happening]) -> list[Outdated]:
    """Each note comes once for a source, however many of its blocks have that source."""
    causes = {_subject(happening): happening for happening in ended}
    found: dict[tuple[str, str], Outdated] = {}
    for document, note in _notes(workspace.stores) if causes else ():
        for changed in authority.changed_sources(workspace, note) if scope.covers(document.project) else ():
            if cause := next(filter(None, map(causes.get, _line(workspace, changed.source))), None):
                key = (document.doc_id, changed.source.block_id)
                found.setdefault(key, Outdated(document, note, changed, cause))
    return list(found.values())


def by_source(workspace: Workspace) -> dict[str, list[NoteRef]]:
    """The live blocks that name each block as a source, in the stores that have answered."""
    found: dict[str, list[NoteRef]] = {}
    for document, note in _notes(workspace.stores if workspace.is_connected else [workspace.local]):
        for entry in jsonlite.loads(note.derived_from):
            named: NoteRef = {"doc_slug": document.slug, "block_id": note.block_id}
            found.setdefault(entry["block_id"], []).append(named)
    return found


def _subject(happening: Happening) -> str:
    """A file that went missing ends no block."""
    payload = happening.event.payload
    return str(payload.get("block_id") or payload["doc_id"])


def _line(workspace: Workspace, source: BlockRow) -> list[str]:
    """The ids that a change to this source can come under: it may have been re-wrapped, or changed twice."""
    ids, row = [source.doc_id, source.block_id], source
    while row.successor and row.successor not in ids and (found := lineage.locate(workspace, row.successor)):
        row = found[1]
        ids.append(row.block_id)
    return ids


def _notes(stores: list[Store]) -> Iterator[tuple[Document, BlockRow]]:
    for store in stores:
        for document in documents.select(store, "has_lineage = 1"):
            yield from ((document, row) for row in blocks.live(store, document.doc_id) if row.derived_from)
