"""Notes that were derived from other blocks, and whether those still say the same."""

from typing import NamedTuple

from kronicle_shims import inputs
from kronicle_shims.front import jsonlite
from kronicle_shims.hashing import content_hash, fingerprint
from kronicle_shims.ledger import blocks, documents, file_text
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Unreadable
from kronicle_shims.ledger.purge import record
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.align import align
from kronicle_shims.text.blocks import split
from kronicle_shims.text.redactions import as_redacted_in


class ChangedSource(NamedTuple):
    """`new_text` is None if the source is gone. `current` is None then, and while its change is only on disk.

    `via` is the note in between, when the source is that of a source.
    """

    source: BlockRow
    document: Document
    current: BlockRow | None
    new_text: str | None
    state: str  # What a reader who is told of this has then been told.
    inferred: bool = False
    via: BlockRow | None = None

    @property
    def mark(self) -> str:
        return f"{self.source.block_id} {self.state[:16]}"


def changed_sources(workspace: Workspace, note: BlockRow) -> list[ChangedSource]:
    """Follows sources of sources. One that this machine's stores do not hold is passed over."""
    found, visited, queue = [], {note.block_id}, [note]
    for block in queue:
        for entry in jsonlite.loads(block.derived_from or "[]"):
            located = None if entry["block_id"] in visited else locate(workspace, entry["block_id"])
            visited.add(entry["block_id"])
            if located:
                changed = _change_of(workspace, *located)
                if changed:
                    via = None if block is note else block
                    found.append(changed._replace(inferred=bool(entry.get("inferred")), via=via))
                else:
                    queue.append(_newest(*located) or located[1])
    return found


def locate(workspace: Workspace, block_id: str) -> tuple[Store, BlockRow] | None:
    for store in workspace.stores:
        row = blocks.by_id(store, block_id)
        if row:
            return store, blocks.checked(store, row)
    # With no other machine that could hold it, its row may have been lost.
    created = "SELECT 1 FROM events WHERE event_type = 'block.created' AND body LIKE ? LIMIT 1"
    if not workspace.store_url and workspace.local.one(created, (f'%"payload":{{"block_id":"{block_id}"%',)):
        raise workspace.local.damaged(f"the row of block {block_id} is gone")
    return None


def _change_of(workspace: Workspace, store: Store, source: BlockRow) -> ChangedSource | None:
    document = documents.by_id(store, source.doc_id)
    chained = blocks.checked_live(store, document) if document else []
    current = _newest(store, source)
    if document is None or (current and current.seq not in {row.seq for row in chained}):
        raise store.damaged(f"block {source.block_id} does not match the chain")
    block = current and current.block
    text = inputs.proposed_text(document.doc_id)
    if current and (document.on_disk or text is not None):
        try:
            now = split(
                file_text.load(document.path, workspace.key).text if text is None else text,
                document.is_markdown,
            )
        except Unreadable:
            now = []
        edits = align([row.block for row in chained], now, document.is_markdown)
        edit = next(edit for edit in edits if edit.old is not None and chained[edit.old].seq == current.seq)
        block = None if edit.new is None else now[edit.new]
        current = current if edit.change == "kept" else None
    if block:
        relied_on = as_redacted_in([block], [source.block], workspace.key)
        if align(relied_on, [block], document.is_markdown)[0].change in ("kept", "format"):
            return None
    new_text = block.content if block else None
    state = content_hash(new_text or "")
    if document.on_disk and record.MARKER_START in source.content:
        state = _state_beside_a_marker(workspace, document, new_text)
    return ChangedSource(source, document, current, new_text, state)


def _state_beside_a_marker(workspace: Workspace, document: Document, text: str | None) -> str:
    """The file may still hold the purged text. Where no block pairs with the marker, any change may be to that."""
    try:
        return fingerprint(
            (text or file_text.load(document.path, workspace.key).text).encode(), workspace.key
        )
    except Unreadable:
        return content_hash("")


def _newest(store: Store, block: BlockRow) -> BlockRow | None:
    """The live end of a block's history, or None if that ended in a removal."""
    line = [block, *(blocks.checked(store, row) for row in blocks.successors(store, block))]
    return line[-1] if line[-1].status == blocks.LIVE else None
