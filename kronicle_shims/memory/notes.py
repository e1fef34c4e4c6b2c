"""The sources of a note: those that its author names, or else those that it had just recalled."""

from collections.abc import Sequence
from typing import Any

from kronicle_shims import jsonlite, times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import cache, lineage
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.memory import arguments, proof, words
from kronicle_shims.memory.proof import Proven
from kronicle_shims.memory.results import Lineage, SourceRef
from kronicle_shims.memory.session import Session

Entry = dict[str, Any]  # One of a `derived_from`.

MOST_SOURCES = 200
_JUST_NOW = 15 * times.MINUTE
_MOST_REMEMBERED = 60


def note_recall(session: Session, block_ids: Sequence[str]) -> None:
    """Kept beside the store, so that recalling what one has read before needs no transaction."""
    recent, latest = _recalled(session)
    now = times.now()
    is_noted = latest == list(block_ids) and all(now - recent.get(each, 0) < times.MINUTE for each in latest)
    if block_ids and not is_noted:
        earlier = {block_id: at for block_id, at in recent.items() if block_id not in block_ids}
        newest = [*earlier.items(), *((block_id, now) for block_id in block_ids)][-_MOST_REMEMBERED:]
        _save(session, dict(newest), block_ids)


def note_write(session: Session) -> None:
    """From here on, what was recalled is a source only of notes on the same subject."""
    recent, latest = _recalled(session)
    if latest:
        _save(session, recent, [])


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
    recent, latest = _recalled(session)
    topics = words.topics(text[:100_000]) if recent else set()
    found = (proof.locate(session.workspace, block_id) for block_id in recent)
    return [
        {**_entry(proven.row), "inferred": True}
        for proven in found
        if isinstance(proven, Proven)
        and proven.row.doc_id != doc_id
        and (proven.row.block_id in latest or topics & words.topics(proven.row.content))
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


def _recalled(session: Session) -> tuple[dict[str, int], list[str]]:
    """When each block was recalled, and which were in the last recall."""
    recent, latest = cache.get(session.workspace.data_dir, "recalled", session.actor) or ({}, [])
    since = times.now() - _JUST_NOW
    return {block_id: at for block_id, at in recent.items() if at > since}, latest


def _save(session: Session, recent: dict[str, int], latest: Sequence[str]) -> None:
    if not session.workspace.read_only:
        cache.put(session.workspace.data_dir, [recent, list(latest)], "recalled", session.actor)
