"""Checking rows of the blocks table against the chain. Nothing is served from a row that was not checked."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from kronicle_shims.errors import StoreDamaged
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger import blocks, documents, events, layouts
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.layouts import Layout
from kronicle_shims.store.base import Store, marks
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import Block

CONTENT_ALTERED = "content_hash_mismatch"
_EVENT_MISSING = "chain_event_missing"
ROW_DIFFERS = "chain_event_mismatch"
_EVENT_ALTERED = "chain_event_hash_mismatch"
_ROWS = (
    f"SELECT {', '.join(f'b.{column}' for column in blocks.COLUMNS)}, {events.EVENT_COLUMNS} "
    "FROM blocks b LEFT JOIN events e ON e.seq = b.seq WHERE b.block_id IN "
)


@dataclass
class Proven:
    store: Store
    row: BlockRow
    block: Block
    document: Document
    layout: Layout

    @property
    def is_live(self) -> bool:
        return self.row.status == blocks.LIVE

    @property
    def ordinals(self) -> list[int]:
        return self.layout.ordinals(self.row.block_id, self.block)


@dataclass
class Unproven:
    block_id: str
    doc_slug: str | None
    problem: str


def prove(store: Store, block_ids: Sequence[str]) -> dict[str, Proven | Unproven]:
    """Those of the blocks, at most 500, that have a row in this store."""
    if not block_ids:
        return {}
    with store.reading():
        found = store.query(f"{_ROWS}{marks(block_ids)}", block_ids)
        width = len(blocks.COLUMNS)
        rows = [(BlockRow(*row[:width]), Event(*row[width:])) for row in found]
        known = _documents(store, list({str(row.doc_id) for row, _ in rows}))
        return {row.block_id: _prove(store, row, created, known.get(row.doc_id)) for row, created in rows}


def locate(workspace: Workspace, block_id: str) -> Proven | Unproven | None:
    for store in workspace.stores if block_id.isprintable() else ():
        if found := prove(store, [block_id]):
            return found[block_id]
    return None


def trusted(store: Store, block_id: str) -> Proven:
    """A block that the chain names."""
    found = prove(store, [block_id]).get(block_id)
    if not isinstance(found, Proven):
        raise store.damaged(f"block {block_id} does not match the chain")
    return found


def succession(first: Proven) -> list[Proven]:
    """The block and each one that replaced it. The last is live, or was removed."""
    store = first.store
    line = [first, *(trusted(store, row.block_id) for row in blocks.successors(store, first.row))]
    if lost := line[-1].row.successor:
        raise store.damaged(f"block {lost} does not match the chain")
    return line


@contextmanager
def using_unchecked_rows(store: Store) -> Iterator[None]:
    """A column that was edited can hold anything."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise store.damaged("a block's row does not match the chain") from error


def _prove(store: Store, row: BlockRow, created: Event, document: Document | None) -> Proven | Unproven:
    try:
        problem = _creation_problem(row, created)
        if not problem and document:
            layout = layouts.of(store, document)
            if _is_placed(row, created, layout) and _has_its_status(store, row, layout):
                return Proven(store, row, row.block, document, layout)
    except StoreDamaged:
        problem = _EVENT_ALTERED
    except (ValueError, TypeError, KeyError):  # A column that was edited can hold anything.
        problem = ROW_DIFFERS
    return Unproven(row.block_id, document.slug if document else None, problem or ROW_DIFFERS)


def _creation_problem(row: BlockRow, event: Event) -> str:
    if not isinstance(row.content, str) or content_hash(row.content) != row.content_hash:
        return CONTENT_ALTERED
    if not event.seq:
        return _EVENT_MISSING
    if not event.is_sound:
        return _EVENT_ALTERED
    is_creation = event.event_type == EventType.BLOCK_CREATED
    return "" if is_creation and blocks.is_as_created(row, event.payload) else ROW_DIFFERS


def _is_placed(row: BlockRow, created: Event, layout: Layout) -> bool:
    return json.loads(row.heading_path) in (
        layout.paths.get(row.block_id, created.payload["heading_path"]),
        created.payload["heading_path"],
    )


def _has_its_status(store: Store, row: BlockRow, layout: Layout) -> bool:
    state = (row.status, row.successor, row.reason)
    if row.block_id in layout.places:
        return state == (blocks.LIVE, None, None)
    if row.status == blocks.LIVE or not row.ended_seq:
        return False
    ended = events.get(store, row.ended_seq)
    status, payload = ended.event_type.removeprefix("block."), ended.payload
    chained = (status, payload.get("successor_block_id"), payload.get("reason"))
    return payload.get("block_id") == row.block_id and state == chained


def _documents(store: Store, doc_ids: list[str]) -> dict[str, Document]:
    """Leaves out those whose rows are damaged."""
    try:
        found = documents.select(store, f"doc_id IN {marks(doc_ids)}", doc_ids) if doc_ids else []
    except StoreDamaged:
        singly = (_documents(store, [doc_id]) for doc_id in doc_ids if len(doc_ids) > 1)
        found = [document for each in singly for document in each.values()]
    return {document.doc_id: document for document in found}
