"""Writing to one block of a stored document. A write to a block that is no longer current is refused."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.ledger import blocks, documents, events, proof, stored_documents, versions
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import check_size
from kronicle_shims.ledger.proof import Proven
from kronicle_shims.ledger.readers import record_read
from kronicle_shims.ledger.versions import Version
from kronicle_shims.memory import answers, arguments, cursors
from kronicle_shims.memory.facts import injection
from kronicle_shims.memory.session import Session
from kronicle_shims.memory.write import note_sources, put
from kronicle_shims.memory.write.note_sources import SourceRef
from kronicle_shims.memory.write.put import Written
from kronicle_shims.store.base import Store
from kronicle_shims.text.align import Edit
from kronicle_shims.text.blocks import Block, split

MOST_REASON = 1000


@dataclass
class Spliced:
    """`edits` lead from the blocks of the old text to those of `text`."""

    text: str
    edits: list[Edit]


class Superseded(Written):
    old_block_id: str
    new_block_id: str
    content_hash: str
    doc_slug: str


class Tombstoned(Written):
    block_id: str
    doc_slug: str


def supersede_block(
    session: Session,
    block_id: str,
    new_content: str,
    reason: str,
    *,
    redact_secrets: bool = False,
    derived_from: Sequence[SourceRef] | None = None,
    cursor: str | None = None,
) -> Superseded:
    arguments.sized("new_content", new_content, 200_000, code="empty_content")
    content = stored_documents.cleared(
        session.workspace, "new_content", new_content, redact=redact_secrets
    ).strip("\n")
    arguments.sized("reason", reason, MOST_REASON)
    why = stored_documents.cleared(session.workspace, "reason", reason, redact=redact_secrets)
    store, advisory = _store_of(session, block_id), cursors.write_advisory(session, cursor)
    with store.writing():
        target = _writable(store, block_id)
        if fact := target.document.described.get("fact"):
            raise Refused(f"that block is the fact {fact['key']}, which needs a source. Use `correct`.")
        sources = _sources(session, target, content, derived_from)
        document = revise(session, target, content, why, sources)
        line = proof.succession(proof.trusted(store, block_id))
        if line[-1].block == target.block:
            raise KronicleError(
                "the new content does not replace that block. Give a text that differs from it."
            )
        head = events.head(store)
    note_sources.mark_write(session)
    result: Superseded = {
        "old_block_id": block_id,
        "new_block_id": line[-1].row.block_id,
        "content_hash": line[-1].row.content_hash,
        "doc_slug": document.slug,
        "revision": document.revision,
        "head": answers.shown_head(head),
        "stale_write_advisory": advisory,
    }
    if redact_secrets and (found := put.redactions(new_content=new_content, reason=reason)):
        result["redactions"] = found
    if sources:
        result["lineage"] = note_sources.described(sources)
    return result


def tombstone_block(session: Session, block_id: str, reason: str, *, cursor: str | None = None) -> Tombstoned:
    why = arguments.chainable(session.workspace, "reason", reason, MOST_REASON)
    store, advisory = _store_of(session, block_id), cursors.write_advisory(session, cursor)
    with store.writing():
        target = _writable(store, block_id)
        if "fact" in target.document.described:
            screen_retraction(why)
        document = revise(session, target, "", why)
        head = events.head(store)
    return {
        "block_id": block_id,
        "doc_slug": document.slug,
        "revision": document.revision,
        "head": answers.shown_head(head),
        "stale_write_advisory": advisory,
    }


def screen_retraction(reason: str) -> None:
    if shape := injection.why_suspect(reason):
        raise Refused(f"the reason is served to those who relied on the fact, and it {shape}. Reword it.")


def revise(
    session: Session, target: Proven, content: str, reason: str, sources: Sequence[note_sources.Entry] = ()
) -> Document:
    """Needs the write lock under which `target` was found. With no `content`, the block is removed."""
    store, document, layout = target.store, target.document, target.layout
    if not target.ordinals:
        raise KronicleError("that block cannot be found in its document's text. Put the whole document.")
    spliced = splice(layout.text, layout.blocks, target.ordinals, content, layout.markdown)
    check_size(document.slug, len(spliced.text.encode()))
    version = Version(document.slug, document.title, spliced.text, document.described)
    version.cause, version.reason = "supersede_block" if content else "tombstone_block", reason
    rows = blocks.live(store, document.doc_id)
    entries = list(sources)
    if [row.block for row in rows] == layout.blocks:  # An imported document may have been cut differently.
        version.edits = spliced.edits
        # A renamed section's blocks get new ids, and must not lose their sources by that.
        moved = (rows[edit.old] for edit in spliced.edits if edit.change == "moved" and edit.old is not None)
        entries += [entry for row in moved for entry in json.loads(row.derived_from or "[]")]
    version.derived_from = _distinct(entries)
    revised = versions.commit(store, document, version, session.actor)
    record_read.record(
        store, session.actor, [record_read.Shown(revised, edited_from=layout.text)], via="write"
    )
    return revised


def _sources(
    session: Session, target: Proven, content: str, derived_from: Sequence[SourceRef] | None
) -> list[note_sources.Entry]:
    if derived_from is not None:
        # The block that is being replaced would make its successor stale at once.
        return [
            entry
            for entry in note_sources.named(session, derived_from)
            if entry["block_id"] != target.row.block_id
        ]
    return _distinct(
        [
            *note_sources.inherited(session, target.row),
            *note_sources.inferred(session, content, target.row.doc_id),
        ]
    )


def _distinct(entries: list[note_sources.Entry]) -> list[note_sources.Entry]:
    return list({entry["block_id"]: entry for entry in reversed(entries)}.values())[::-1]


def _store_of(session: Session, block_id: str) -> Store:
    for store in session.workspace.stores if block_id.isprintable() else ():
        if blocks.by_id(store, block_id):
            return store
    raise KronicleError(
        f"there is no block {block_id[:50]}. Take its id from a recall.", code="unknown_block"
    )


def _writable(store: Store, block_id: str) -> Proven:
    line = proof.succession(proof.trusted(store, block_id))
    target, last = line[0], line[-1]
    if target.document.is_output:
        name = target.document.title
        raise Refused(
            f"that block is of {name}, a command's output. Change its source.", code="invalid_source"
        )
    if target.document.state != documents.STORED:
        name = target.document.path or target.document.slug
        raise Refused(f"that block is of the file {name}. Edit the file instead.", code="invalid_source")
    if not last.is_live:
        raise Refused(
            f"block {block_id} was removed. Read {last.document.slug} again.", code="block_not_live"
        )
    if last is not target:
        raise Refused(
            f"block {block_id} was replaced by {last.row.block_id}. Read that, then write to it if you still need to.",
            code="block_not_live",
            current_block_id=last.row.block_id,
        )
    return target


def splice(text: str, old: list[Block], ordinals: list[int], content: str, markdown: bool) -> Spliced:
    """Puts `content`, which may be empty or several blocks, in the place of the blocks at `ordinals`."""
    first, last = ordinals[0], ordinals[-1]
    lines = text.split("\n")
    before, after = lines[: old[first].first_line - 1], lines[old[last].last_line :]
    if content and old[first].kind == "heading" and split(content, markdown)[0].kind == "paragraph":
        content = f"{'#' * old[first].level} {content}"
    for candidate in _candidates(before, content, after):
        new = split(candidate, markdown)
        made = len(new) - len(old) + last + 1 - first
        others = [*new[:first], *new[first + made :]]
        if (made > 0) == bool(content) and _texts(others) == _texts([*old[:first], *old[last + 1 :]]):
            return Spliced(candidate, _edits(old, new, first, last + 1, made))
    raise KronicleError(
        "that would change the blocks around it too, as an unclosed code fence does. "
        "Correct the text, or put the whole document."
    )


def _candidates(before: list[str], content: str, after: list[str]) -> list[str]:
    """Blank lines are added only if, without them, the text would run into its neighbours."""
    above, below = "\n".join(before).rstrip("\n"), "\n".join(after).lstrip("\n")
    apart = "\n\n".join(part for part in (above, content, below) if part)
    apart += "\n" if apart and not below else ""
    return ["\n".join([*before, content, *after]), apart] if content else [apart]


def _texts(blocks: list[Block]) -> list[str]:
    return [block.content for block in blocks]


def _edits(old: list[Block], new: list[Block], start: int, stop: int, made: int) -> list[Edit]:
    edits = [Edit("kept", at, at) for at in range(start)]
    edits.append(Edit("changed", start, start) if made else Edit("removed", start, None))
    edits += [Edit("removed", at, None) for at in range(start + 1, stop)]
    edits += [Edit("added", None, at) for at in range(start + 1, start + made)]
    following = enumerate(range(start + made, len(new)), stop)
    return edits + [Edit("kept" if old[i] == new[j] else "moved", i, j) for i, j in following]
