"""Turning a block that was found into a hit: its text, its label and its receipt."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NotRequired

from kronicle_shims.ledger import history
from kronicle_shims.ledger.events import Head
from kronicle_shims.ledger.integrity.keys import Signer
from kronicle_shims.ledger.proof import Proven
from kronicle_shims.memory import receipts
from kronicle_shims.memory.answers import TypedDict
from kronicle_shims.memory.blocks import authority, drift
from kronicle_shims.memory.blocks.authority import Authority, StaleSource
from kronicle_shims.memory.blocks.drift import SourceFile
from kronicle_shims.memory.blocks.retracted import Screen
from kronicle_shims.memory.facts import rivals, stored_facts
from kronicle_shims.memory.facts.rivals import Rival
from kronicle_shims.memory.facts.stored_facts import Fact
from kronicle_shims.memory.recall.ranking import Ranked
from kronicle_shims.memory.receipts import Receipt
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

# Masking is the dearest part of a hit, and titles, headings and the best blocks come again and again.
_masked = lru_cache(maxsize=1024)(mask)


class Cut(TypedDict):
    shown_chars: int
    total_chars: int
    read: str


class Hit(TypedDict):
    block_id: str
    doc_slug: str
    doc_title: str
    revision: int
    ordinal: int
    kind: str
    heading_path: list[str]
    content: str
    content_hash: str
    score: float
    status: str
    superseded_by: str | None
    tombstone_reason: str | None
    receipt: Receipt | None
    authority: Authority
    authority_reason: str
    authority_basis: str
    already_read: bool
    receipt_id: NotRequired[str]
    path: NotRequired[str]
    fact: NotRequired[Fact]
    rivals: NotRequired[list[Rival]]
    read_scrubbed: NotRequired[bool]
    truncated: NotRequired[Cut]
    stale_derived: NotRequired[list[StaleSource]]


@dataclass
class Presenter:
    """For the hits of one recall. With a `signer`, receipts are given in full."""

    workspace: Workspace
    heads: dict[Store, Head]
    query_hash: str
    max_chars: int
    with_receipts: bool
    signer: Signer | None
    screen: Screen
    _origins: dict[str, SourceFile | None] = field(default_factory=dict)

    def hit(self, ranked: Ranked) -> Hit:
        proven = ranked.seen.proven
        row, document = proven.row, proven.document
        content = _masked(row.content)
        scrubbed = "[REDACTED:" in content
        label = authority.label(self.workspace, proven, self._origin(proven), scrubbed=scrubbed)
        hit: Hit = {
            "block_id": row.block_id,
            "doc_slug": document.slug,
            "doc_title": _masked(document.title),
            "revision": document.revision if proven.is_live else row.revision,
            "ordinal": proven.layout.places.get(row.block_id, row.ordinal),
            "kind": row.kind,
            "heading_path": [_masked(heading) for heading in proven.block.path],
            "content": content[: self.max_chars],
            "content_hash": row.content_hash,
            "score": ranked.match.score,
            "status": row.status,
            "superseded_by": row.successor,
            "tombstone_reason": _masked(row.reason or "") if row.status == "tombstoned" else None,
            "receipt": None,
            "authority": label.authority,
            "authority_reason": label.reason,
            "authority_basis": label.basis,
            "already_read": ranked.seen.read is not None,
        }
        if document.path:
            hit["path"] = document.path
        if "fact" in document.described:
            hit["fact"] = _fact_then(proven)
        if ranked.rivals:
            hit["rivals"] = [rivals.shown(rival, proven) for rival in ranked.rivals]
        if scrubbed:
            hit["read_scrubbed"] = True
        if label.stale_sources:
            hit["stale_derived"] = list(map(self.screen.source, label.stale_sources))
        if len(content) > self.max_chars:
            whole = f"read {document.slug} for all of it"
            hit["truncated"] = {"shown_chars": self.max_chars, "total_chars": len(content), "read": whole}
        if self.with_receipts:
            self._add_receipt(hit, proven)
        return hit

    def _origin(self, proven: Proven) -> SourceFile | None:
        doc_id = proven.document.doc_id
        if doc_id not in self._origins:
            self._origins[doc_id] = drift.origin_of(self.workspace, proven.document)
        return self._origins[doc_id]

    def _add_receipt(self, hit: Hit, proven: Proven) -> None:
        head = self.heads[proven.store]
        hit["receipt_id"] = receipts.id_for(proven, head, self.workspace.key)
        if self.signer:
            hit["receipt"] = receipts.signed(proven, head, hit["receipt_id"], self.query_hash, self.signer)


def _fact_then(proven: Proven) -> Fact:
    """A value that was replaced is cited with the source that it had."""
    fact = proven.document.described["fact"]
    if not proven.is_live and (
        put := history.newest_version(proven.store, proven.row.doc_id, proven.row.seq - 1)
    ):
        fact = put.payload.get("fact", fact)
    return stored_facts.shown(fact)
