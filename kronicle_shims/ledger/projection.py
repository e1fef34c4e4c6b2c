"""Deriving the documents and blocks tables from events. Nothing else writes them.

An event of an unknown type changes nothing. A payload that lacks a field raises KeyError or TypeError.
"""

from collections.abc import Iterable

from kronicle_shims.front import jsonlite
from kronicle_shims.ledger import blocks, documents
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.store.base import Row, Store, insert_sql

VERSION_EVENTS = (EventType.DOCUMENT_PUT, EventType.DOCUMENT_REVISED)
_STANDING_EVENTS = (EventType.GATE_FROZEN, EventType.GATE_APPROVED, EventType.GATE_APPROVAL_USED)
# The parts of a `document.put` that have a column. The others stay together, in `details`.
_PUT_FIELDS = ("doc_id", "slug", "title", "revision", "markdown", "markdown_hash", "block_ids", "carried")
_NEW_STATE: dict[str, str] = {
    EventType.DOCUMENT_MISSING: documents.MISSING,
    EventType.DOCUMENT_UNTRACKED: documents.UNTRACKED,
}
_ENDED: dict[str, str] = {EventType.BLOCK_SUPERSEDED: "superseded", EventType.BLOCK_TOMBSTONED: "tombstoned"}
_END_BLOCK = "UPDATE blocks SET status = ?, successor = ?, reason = ?, ended_seq = ? WHERE block_id = ?"


def version_of(event: Event) -> str | None:
    return str(event.payload["doc_id"]) if event.event_type in VERSION_EVENTS else None


def standing_after(standing: tuple[int, ...], event: Event) -> tuple[int, ...]:
    """A gate event can begin to stand, and can end others by listing them in `ends`."""
    if not event.event_type.startswith("gate."):
        return standing
    ended = event.payload.get("ends", ())
    kept = tuple(seq for seq in standing if seq not in ended)
    return (*kept, event.seq) if event.event_type in _STANDING_EVENTS else kept


def apply(store: Store, batch: Iterable[Event]) -> None:
    created: list[Row] = []
    ended: list[Row] = []
    for event in batch:
        kind, payload = event.event_type, event.payload
        if kind == EventType.BLOCK_CREATED:
            created.append(_block_row(event))
            if payload.get("derived_from"):
                _amend(store, payload["doc_id"], has_lineage=1)
        elif kind in _ENDED:
            successor = payload.get("successor_block_id")
            ended.append((_ENDED[kind], successor, payload.get("reason"), event.seq, payload["block_id"]))
        elif kind in VERSION_EVENTS:
            _write_blocks(store, created, ended)
            _apply_version(store, event)
        elif kind == EventType.DOCUMENT_RENAMED:
            _apply_rename(store, event)
        elif kind in _NEW_STATE:
            _amend(store, payload["doc_id"], state=_NEW_STATE[kind], updated_at=event.occurred_at)
    _write_blocks(store, created, ended)


def _write_blocks(store: Store, created: list[Row], ended: list[Row]) -> None:
    for sql, rows in ((insert_sql("blocks", blocks.COLUMNS), created), (_END_BLOCK, ended)):
        if rows:
            store.execute_many(sql, rows)
            rows.clear()


def _block_row(event: Event) -> Row:
    payload = event.payload
    lineage = blocks.derived_from(payload)
    return (
        *(event.seq, payload["block_id"], payload["doc_id"], payload["revision"], payload["ordinal"]),
        *(payload["kind"], payload["level"], jsonlite.dumps(payload["heading_path"])),
        *(payload["content"], payload["content_hash"], lineage, blocks.LIVE, None, None, None),
    )


def _apply_version(store: Store, event: Event) -> None:
    payload = event.payload
    document = _load(store, payload["doc_id"]) or Document(payload["doc_id"])
    document.slug, document.title, document.revision = payload["slug"], payload["title"], payload["revision"]
    document.seq, document.markdown_hash = event.seq, payload["markdown_hash"]
    document.updated_at = event.occurred_at
    if event.event_type == EventType.DOCUMENT_PUT:
        document.describe({name: value for name, value in payload.items() if name not in _PUT_FIELDS})
    documents.save(store, document)
    store.execute_many(
        "UPDATE blocks SET ordinal = ?, heading_path = ? WHERE block_id = ?",
        (
            (carried["ordinal"], jsonlite.dumps(carried["heading_path"]), carried["block_id"])
            for carried in payload.get("carried", ())
        ),
    )


def _apply_rename(store: Store, event: Event) -> None:
    payload = event.payload
    document = _load(store, payload["doc_id"])
    if document:
        document.slug, document.revision = payload["slug"], payload["revision"]
        if "details" in payload:
            document.describe(payload["details"])
        document.updated_at = event.occurred_at
        documents.save(store, document)


def _amend(store: Store, doc_id: str, **values: object) -> None:
    document = _load(store, doc_id)
    if document:
        for name, value in values.items():
            setattr(document, name, value)
        documents.save(store, document)


def _load(store: Store, doc_id: str) -> Document | None:
    """Unchecked, because the events of this batch are already stored, and the row is behind them."""
    row = store.one(f"SELECT {', '.join(documents.COLUMNS)} FROM documents WHERE doc_id = ?", (doc_id,))
    return Document(*row) if row else None
