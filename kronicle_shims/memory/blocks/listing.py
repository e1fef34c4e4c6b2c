"""The blocks of one revision of a document, and what that revision did to them."""

from typing import Literal, NotRequired
from urllib.parse import quote

from kronicle_shims.ledger import catalog, history, layouts
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.events import Event
from kronicle_shims.memory.answers import TypedDict
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.base import Store


class ListedBlock(TypedDict):
    block_id: str
    ordinal: int
    kind: str
    heading_path: list[str]
    content_hash: str
    status: Literal["created", "unchanged", "superseded", "tombstoned"]
    supersedes: NotRequired[str]


def of_version(store: Store, version: Event) -> list[ListedBlock]:
    """Its live blocks in order, then those that it removed. A replacement names the block that it replaced."""
    doc_id, revision = version.payload["doc_id"], version.payload["revision"]
    with store.reading():
        rows = {row.block_id: row for row in catalog.blocks_ever(store, doc_id)}
        following = history.next_version(store, doc_id, version.seq)
        until = following.seq if following else float("inf")
        live = layouts.live_ids(store, version)
    if not rows.keys() >= set(live):
        raise store.damaged(f"a block of {version.payload['slug']} is missing")
    replaced = {row.successor: row.block_id for row in rows.values() if row.successor}
    listed = [_listed(rows[block_id], ordinal) for ordinal, block_id in enumerate(live)]
    for entry in listed:
        if rows[entry["block_id"]].revision == revision:
            entry["status"] = "created"
            if entry["block_id"] in replaced:
                entry["supersedes"] = replaced[entry["block_id"]]
    for row in rows.values():
        if row.status == "tombstoned" and version.seq < (row.ended_seq or 0) < until:
            listed.append({**_listed(row, row.ordinal), "status": "tombstoned"})
    return listed


def as_unchanged(listed: list[ListedBlock]) -> list[ListedBlock]:
    """For a put that appended nothing."""
    kept = [entry for entry in listed if entry["status"] != "tombstoned"]
    for entry in kept:
        entry["status"] = "unchanged"
        entry.pop("supersedes", None)
    return kept


def uri(slug: str) -> str:
    return f"kronicle://docs/{quote(slug, safe='')}"


def page_uri(slug: str, revision: int, offset: int) -> str:
    return f"{uri(slug)}/blocks/{revision}/{offset}"


def _listed(row: BlockRow, ordinal: int) -> ListedBlock:
    return {
        "block_id": row.block_id,
        "ordinal": ordinal,
        "kind": row.kind,
        "heading_path": [mask(heading) for heading in row.block.path],
        "content_hash": row.content_hash,
        "status": "unchanged",
    }
