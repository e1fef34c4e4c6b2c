"""How far a block can be relied on, and why."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NotRequired

from kronicle_shims.errors import StoreDamaged
from kronicle_shims.ledger import blocks, catalog, documents, lineage, proof
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.lineage import ChangedSource
from kronicle_shims.ledger.proof import Proven, Unproven
from kronicle_shims.memory import project_documents
from kronicle_shims.memory.answers import TypedDict, excerpt
from kronicle_shims.memory.blocks import drift
from kronicle_shims.memory.blocks.drift import SourceDrift, SourceFile
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

Authority = Literal["can_act", "inspect_only", "never_act"]
ORDER: tuple[Authority, ...] = ("never_act", "inspect_only", "can_act")


class StaleSource(TypedDict):
    source_block_id: str
    source_content_hash: str
    source_doc_slug: str
    change: str
    seq: int | None
    current_block_id: str | None
    current_content_hash: str | None
    old_text: str
    new_text: str | None
    inferred: bool
    via: NotRequired[str]


@dataclass
class Grounds:
    """Why a live block is no longer backed by what it came from. Both are empty if it is."""

    drift: SourceDrift | None = None
    stale_sources: list[StaleSource] = field(default_factory=list)

    @property
    def have_shifted(self) -> bool:
        return bool(self.drift or self.stale_sources)


@dataclass
class Inquiry:
    """Looks at each document's file once, however many of its blocks are asked about."""

    workspace: Workspace
    _refreshed: set[str] = field(default_factory=set)
    _drifts: dict[str, SourceDrift | None] = field(default_factory=dict)

    def block(self, block_id: str) -> Proven | Unproven | None:
        found = proof.locate(self.workspace, block_id)
        if isinstance(found, Proven) and found.document.on_disk and found.row.doc_id not in self._refreshed:
            self._refreshed.add(found.row.doc_id)
            project_documents.refresh(self.workspace, [found.document])
            return proof.locate(self.workspace, block_id)
        return found

    def drift_of(self, document: documents.Document) -> SourceDrift | None:
        if document.doc_id not in self._drifts:
            found = drift.of(self.workspace, document)
            self._drifts[document.doc_id] = found if found and drift.has_drifted(found) else None
        return self._drifts[document.doc_id]

    def grounds(self, live: Proven) -> Grounds:
        drifted = self.drift_of(live.document)
        # A file's change that could not be chained is judged as if it had been: block by block.
        if drifted and live.document.path:
            origin = drift.origin_of(self.workspace, live.document)
            if origin and _against_file(live, origin).authority == "can_act":
                drifted = None
        return Grounds(drifted, stale_sources(self.workspace, live))


@dataclass
class Label:
    """`basis` is what was compared with a file: the block, only its document, or nothing."""

    authority: Authority
    reason: str
    basis: str = "none"
    stale_sources: list[StaleSource] = field(default_factory=list)


def label(
    workspace: Workspace, proven: Proven, origin: SourceFile | None, *, scrubbed: bool = False
) -> Label:
    """`scrubbed` says that a secret was taken out of the text, which is then not the file's."""
    if not proven.is_live:
        return Label("never_act", proven.row.status)
    try:
        if stale := stale_sources(workspace, proven):
            return Label("never_act", "stale_derived", stale_sources=stale)
    except StoreDamaged:
        return Label("never_act", "integrity_failed")
    found = _against_file(proven, origin) if origin else Label("inspect_only", "no_source")
    if found.authority == "never_act":
        return found
    if _has_unknown_source(workspace, proven):
        return Label("inspect_only", "lineage_unknown", found.basis)
    if origin and origin.kind == "memory":
        return Label("inspect_only", "model_memory", found.basis)
    if scrubbed and found.authority == "can_act":
        return Label("inspect_only", "read_scrubbed", found.basis)
    return found


def stale_sources(workspace: Workspace, proven: Proven) -> list[StaleSource]:
    return (
        [described(each) for each in changed_sources(workspace, proven.row)]
        if proven.row.derived_from
        else []
    )


def changed_sources(workspace: Workspace, note: BlockRow) -> list[ChangedSource]:
    """Their texts are going to be shown, so their rows are checked. Raises StoreDamaged."""
    with proof.using_unchecked_rows(workspace.library):
        changed = lineage.changed_sources(workspace, note)
    for row in (row for each in changed for row in (each.source, each.current) if row):
        if not isinstance(proof.locate(workspace, row.block_id), Proven):
            raise workspace.library.damaged(f"block {row.block_id} does not match the chain")
    return changed


def _against_file(proven: Proven, origin: SourceFile) -> Label:
    file, content = origin.file, proven.block.content
    if file is None:
        gone = Label("never_act", "source_missing", "document")
        return gone if origin.is_gone else Label("inspect_only", "source_unavailable")
    if file.text_hash == proven.document.markdown_hash or content in file.texts:
        return Label("can_act", "block_matches_source", "block")
    words = content.split()
    is_rewrapped = proven.block.kind == "paragraph" and any(text.split() == words for text in file.texts)
    if is_rewrapped or origin.is_unchanged:
        return Label("inspect_only", "document_source_only", "document")
    return Label("never_act", "not_in_source", "block")


def _has_unknown_source(workspace: Workspace, proven: Proven) -> bool:
    named = json.loads(proven.row.derived_from) if proven.row.derived_from else ()
    return any(lineage.locate(workspace, entry["block_id"]) is None for entry in named)


def described(changed: ChangedSource) -> StaleSource:
    source, current = changed.source, changed.current
    shown: StaleSource = {
        "source_block_id": source.block_id,
        "source_content_hash": source.content_hash,
        "source_doc_slug": changed.document.slug,
        "change": "tombstoned" if changed.new_text is None else "superseded",
        "seq": source.ended_seq,
        "current_block_id": current.block_id if current else None,
        "current_content_hash": current.content_hash if current else None,
        "old_text": excerpt(source.content),
        "new_text": None if changed.new_text is None else excerpt(changed.new_text),
        "inferred": changed.inferred,
    }
    if changed.via:
        shown["via"] = changed.via.block_id
    return shown


def notes_in(stores: list[Store]) -> Iterator[tuple[Document, BlockRow]]:
    for store in stores:
        for document in catalog.with_sources(store):
            yield from ((document, row) for row in blocks.live(store, document.doc_id) if row.derived_from)
