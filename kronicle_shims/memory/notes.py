"""The sources of a note: those that its author names, or else those that it had just recalled."""

from collections.abc import Sequence
from typing import Any

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import jsonlite
from kronicle_shims.ledger import lineage
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.memory import arguments, proof, recalled, words
from kronicle_shims.memory.proof import Proven
from kronicle_shims.memory.results import Lineage, SourceRef
from kronicle_shims.memory.session import Session

Entry = dict[str, Any]  # One of a `derived_from`.

MOST_SOURCES = 200


def named(session: Session, sources: Sequence[SourceRef]) -> list[Entry]:
    arguments.within("the number of sources", len(sources), 0, MOST_SOURCES)
    entries = {}
    for source in sources:
        block_id = source["block_id"]
        found = proof.locate(session.workspace, block_id)
        if not isinstance(found, Proven) or found.row.content_hash != source["content_hash"]:
            raise KronicleError(
                f"derived_from names block {block_id[:50]}, but the ledger has no such block with that hash. "
                "Take both from a recall.",
                code="invalid_lineage",
            )
        entries[block_id] = _entry(found.row)
    return list(entries.values())


def inferred(session: Session, text: str, doc_id: str | None) -> list[Entry]:
    """All of the last recall, and of earlier ones the hits that share a word with the note's `text`."""
    recent = recalled.recent(session)
    topics = words.topics(text[:100_000]) if recent.block_ids else set()
    found = (proof.locate(session.workspace, block_id) for block_id in recent.block_ids[:MOST_SOURCES])
    return [
        {**_entry(proven.row), "inferred": True}
        for proven in found
        if isinstance(proven, Proven)
        and proven.row.doc_id != doc_id
        and (proven.row.block_id in recent.latest or topics & words.topics(proven.row.content))
    ]


def inherited(session: Session, note: BlockRow) -> list[Entry]:
    """For the block that replaces `note`: the same sources, as they are now."""
    changed = {
        each.source.block_id: each.current for each in lineage.changed_sources(session.workspace, note)
    }
    entries = []
    for entry in jsonlite.loads(note.derived_from or "[]"):
        if entry["block_id"] not in changed:
            entries.append(entry)
        elif current := changed[entry["block_id"]]:
            entries.append({**entry, **_entry(current)})
    return entries


def described(entries: Sequence[Entry]) -> Lineage:
    return {
        "derived_from": [{"block_id": e["block_id"], "content_hash": e["content_hash"]} for e in entries],
        "inferred": any(entry.get("inferred") for entry in entries),
    }


def _entry(row: BlockRow) -> Entry:
    return {"block_id": row.block_id, "content_hash": row.content_hash}
