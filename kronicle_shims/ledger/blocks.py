"""The blocks table: every version of every block."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kronicle_shims.front import jsonlite
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger import events
from kronicle_shims.ledger.documents import Document
from kronicle_shims.store.base import Store
from kronicle_shims.text.blocks import Block

LIVE = "live"
COLUMNS = (
    *("seq", "block_id", "doc_id", "revision", "ordinal", "kind", "level", "heading_path"),
    *("content", "content_hash", "derived_from", "status", "successor", "reason", "ended_seq"),
)
_AS_CREATED = ("block_id", "doc_id", "revision", "kind", "level", "content", "content_hash")


class BlockRow(NamedTuple):
    """`seq` is its `block.created` event, which is the authority: the row is only as good as its check."""

    seq: int
    block_id: str
    doc_id: str
    revision: int
    ordinal: int
    kind: str
    level: int
    heading_path: str
    content: str
    content_hash: str
    derived_from: str
    status: str
    successor: str | None
    reason: str | None
    ended_seq: int | None

    @property
    def block(self) -> Block:
        return Block(self.kind, self.level, tuple(jsonlite.loads(self.heading_path)), self.content, 0, 0)


def select(store: Store, where: str, parameters: Sequence[object] = ()) -> list[BlockRow]:
    rows = store.query(f"SELECT {', '.join(COLUMNS)} FROM blocks WHERE {where}", parameters)
    return [BlockRow(*row) for row in rows]


def by_id(store: Store, block_id: str) -> BlockRow | None:
    return next(iter(select(store, "block_id = ?", (block_id,))), None)


def live(store: Store, doc_id: str) -> list[BlockRow]:
    found = select(store, "doc_id = ? AND status = ?", (doc_id, LIVE))
    return sorted(found, key=lambda row: (row.ordinal, row.seq))


def sound_live(store: Store, document: Document) -> list[BlockRow]:
    """Each has the text that its hash names. That is enough to chain a new version over them."""
    rows = select(store, "doc_id = ? AND status = ?", (document.doc_id, LIVE))
    if not all(map(_is_sound, rows)):
        raise store.damaged(f"a block of {document.slug} does not match its hash")
    return sorted(rows, key=lambda row: (row.ordinal, row.seq))


def checked_live(store: Store, document: Document) -> list[BlockRow]:
    """They are also exactly those that the document's version lists."""
    rows = sound_live(store, document)
    listed = events.get(store, document.seq).payload.get("block_ids")  # kronicle-lite's revisions list none.
    if listed is not None and set(listed) != {row.block_id for row in rows}:
        raise store.damaged(f"the blocks of {document.slug} do not match the chain")
    return rows


def checked(store: Store, row: BlockRow) -> BlockRow:
    if not (is_as_created(row, events.get(store, row.seq).payload) and _is_sound(row)):
        raise store.damaged(f"block {row.block_id} does not match the chain")
    return row


def is_as_created(row: BlockRow, created: Mapping[str, Any]) -> bool:
    """`created` is the payload of the row's event."""
    is_same = all(created.get(name) == getattr(row, name) for name in _AS_CREATED)
    return is_same and row.derived_from == derived_from(created)


def derived_from(created: Mapping[str, Any]) -> str:
    """The column of that name, for a `block.created` payload."""
    return jsonlite.dumps(created["derived_from"], sort_keys=True) if created.get("derived_from") else ""


def successors(store: Store, row: BlockRow) -> Iterator[BlockRow]:
    """Each block that replaced it, by the chain's word and unchecked. It ends early where a row is lost."""
    while row.status != LIVE:
        successor = events.get(store, row.ended_seq or 0).payload.get("successor_block_id")
        following = by_id(store, successor) if successor else None
        if following is None or following.seq <= row.seq:
            return
        yield (row := following)


def _is_sound(row: BlockRow) -> bool:
    try:
        return content_hash(row.block.content) == row.content_hash and isinstance(row.ordinal, int)
    except (ValueError, TypeError, AttributeError):  # A column that was edited can hold anything.
        return False
