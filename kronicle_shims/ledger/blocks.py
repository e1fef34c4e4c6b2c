"""The blocks table: every version of every block."""

from __future__ import annotations

from kronicle_shims import jsonlite
from kronicle_shims.text.blocks import Block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kronicle_shims.ledger.store import Store

LIVE = "live"
COLUMNS = (
    *("seq", "block_id", "doc_id", "revision", "ordinal", "kind", "level", "heading_path"),
    *("content", "content_hash", "derived_from", "status", "successor", "reason", "ended_seq"),
)


class BlockRow:
    """`seq` is its `block.created` event, which is the authority: the row itself is not checked."""

    __slots__ = COLUMNS

    def __init__(
        self,
        seq: int,
        block_id: str,
        doc_id: str,
        revision: int,
        ordinal: int,
        kind: str,
        level: int,
        heading_path: str,
        content: str,
        content_hash: str,
        derived_from: str,
        status: str,
        successor: str | None,
        reason: str | None,
        ended_seq: int | None,
    ) -> None:
        self.seq, self.block_id, self.doc_id, self.revision = seq, block_id, doc_id, revision
        self.ordinal, self.kind, self.level, self.heading_path = ordinal, kind, level, heading_path
        self.content, self.content_hash, self.derived_from = content, content_hash, derived_from
        self.status, self.successor, self.reason, self.ended_seq = status, successor, reason, ended_seq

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
