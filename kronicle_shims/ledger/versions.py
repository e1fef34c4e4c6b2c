"""Chaining a new version of a document: the text, and what became of each block."""

from collections.abc import Iterator
from typing import Any

from kronicle_shims.front import jsonlite
from kronicle_shims.hashing import content_hash, new_uuid
from kronicle_shims.ledger import blocks, chain, documents
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.chain import Draft
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import EventType
from kronicle_shims.store.base import Store
from kronicle_shims.text.align import Edit, align
from kronicle_shims.text.blocks import Block, split


class Version:
    """What to chain. The text must already be free of secrets.

    details       the rest of a `document.put` payload: source, project, truth, syntax, global, ...
    cause         if set, the event is a `document.revised` with this cause, and the details stay as they were
    reason        why blocks ended
    derived_from  the lineage of the blocks that this version creates
    edits         what becomes of each live block, where the writer says so; otherwise the texts are aligned
    """

    def __init__(self, slug: str, title: str, text: str, details: dict[str, Any]) -> None:
        self.slug, self.title, self.text, self.details = slug, title, text, details
        self.cause = ""
        self.reason = ""
        self.derived_from: list[dict[str, Any]] = []
        self.edits: list[Edit] = []
        self.idempotency_key: str | None = None


def commit(store: Store, previous: Document | None, version: Version, actor: str) -> Document:
    """Needs the write lock under which `previous` was looked up. An identical version appends nothing."""
    if store.shared and version.derived_from:
        _withhold_local_hashes(store, version)
    if previous and is_current(previous, version):
        return previous
    doc_id = previous.doc_id if previous else new_uuid()
    revision = previous.revision + 1 if previous else 1
    old = blocks.sound_live(store, previous) if previous else []
    chain.append(store, actor, _drafts(doc_id, revision, old, version), version.idempotency_key)
    return documents.select(store, "doc_id = ?", (doc_id,))[0]


def is_current(document: Document, version: Version) -> bool:
    return (
        document.state not in (documents.MISSING, documents.UNTRACKED)
        and (document.title, document.markdown_hash) == (version.title, content_hash(version.text))
        and document.details == jsonlite.dumps(version.details, sort_keys=True)
    )


def _withhold_local_hashes(store: Store, version: Version) -> None:
    """A short line of a tracked file could be guessed from its hash. Its block's id is enough to follow it."""
    version.derived_from = [
        entry if blocks.by_id(store, entry["block_id"]) else {**entry, "content_hash": "0" * 64}
        for entry in version.derived_from
    ]
    if "derived_from" in version.details:
        version.details = {**version.details, "derived_from": version.derived_from}


def _drafts(doc_id: str, revision: int, old: list[BlockRow], version: Version) -> Iterator[Draft]:
    markdown = version.details.get("syntax") != "plain"
    new = split(version.text, markdown)
    edits = [
        edit._replace(change="rederived")
        if edit.change == "kept" and edit.old is not None and _restates_sources(version, old[edit.old])
        else edit
        for edit in version.edits or align([row.block for row in old], new, markdown)
    ]
    kept = {
        edit.new: old[edit.old].block_id for edit in edits if edit.change == "kept" and edit.old is not None
    }
    ids = [kept.get(ordinal) or new_uuid() for ordinal in range(len(new))]
    yield _version_event(doc_id, revision, version, ids, [(i, new[i]) for i in range(len(new)) if i in kept])

    common = {"doc_id": doc_id, "doc_slug": version.slug, "revision": revision}
    lineage = {"derived_from": version.derived_from} if version.derived_from else {}
    for ordinal, block in enumerate(new):
        if ordinal not in kept:
            yield (
                EventType.BLOCK_CREATED,
                {**common, **_described(block), **lineage, **_place(ids, ordinal, block)},
            )
    for edit in edits:
        if edit.change != "kept" and edit.old is not None and edit.new is not None:
            link = {"block_id": old[edit.old].block_id, "successor_block_id": ids[edit.new]}
            yield EventType.BLOCK_SUPERSEDED, {**common, **link, **_why(edit, version, revision)}
    for edit in edits:
        if edit.old is not None and edit.new is None:
            reason = version.reason or f"removed in revision {revision}"
            yield EventType.BLOCK_TOMBSTONED, {**common, "block_id": old[edit.old].block_id, "reason": reason}


def _restates_sources(version: Version, row: BlockRow) -> bool:
    """A put that names its sources vouches for all of its text, also the part that did not change."""
    named = version.derived_from and not any(source.get("inferred") for source in version.derived_from)
    return (
        bool(named) and not version.cause and jsonlite.loads(row.derived_from or "[]") != version.derived_from
    )


def _version_event(
    doc_id: str, revision: int, version: Version, ids: list[str], carried: list[tuple[int, Block]]
) -> Draft:
    payload = {
        "doc_id": doc_id,
        "slug": version.slug,
        "title": version.title,
        "revision": revision,
        "markdown": version.text,
        "markdown_hash": content_hash(version.text),
        "block_ids": ids,
        "carried": [_place(ids, ordinal, block) for ordinal, block in carried],
    }
    if version.cause:
        return EventType.DOCUMENT_REVISED, {**payload, "cause": version.cause}
    return EventType.DOCUMENT_PUT, {**version.details, **payload}


def _place(ids: list[str], ordinal: int, block: Block) -> dict[str, Any]:
    return {"block_id": ids[ordinal], "ordinal": ordinal, "heading_path": list(block.path)}


def _described(block: Block) -> dict[str, Any]:
    hashed = content_hash(block.content)
    return {"kind": block.kind, "level": block.level, "content": block.content, "content_hash": hashed}


def _why(edit: Edit, version: Version, revision: int) -> dict[str, str]:
    verb = {"changed": "replaced", "format": "reformatted"}.get(edit.change, edit.change)
    return {"change": edit.change, "reason": version.reason or f"{verb} in revision {revision}"}
