"""The notes that were derived from other blocks, seen from their sources."""

from collections.abc import Iterator

from kronicle_shims import jsonlite
from kronicle_shims.ledger import blocks, documents
from kronicle_shims.ledger.workspace import Workspace
from kronicle_shims.memory.results import NoteRef


def by_source(workspace: Workspace) -> dict[str, list[NoteRef]]:
    """The live blocks that name each block as a source."""
    found: dict[str, list[NoteRef]] = {}
    for document, note in notes(workspace):
        for entry in jsonlite.loads(note.derived_from):
            named: NoteRef = {"doc_slug": document.slug, "block_id": note.block_id}
            found.setdefault(entry["block_id"], []).append(named)
    return found


def notes(workspace: Workspace) -> Iterator[tuple[documents.Document, blocks.BlockRow]]:
    for store in workspace.stores:
        for document in documents.select(store, "has_lineage = 1"):
            yield from ((document, row) for row in blocks.live(store, document.doc_id) if row.derived_from)
