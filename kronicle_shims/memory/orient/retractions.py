"""What was replaced or removed in a period, with edits of format alone kept apart."""

from dataclasses import dataclass

from kronicle_shims.front.secrets.masking import mask
from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import lineage
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.lineage import ChangedSource
from kronicle_shims.ledger.retracted import WITHHELD
from kronicle_shims.memory.answers import excerpt
from kronicle_shims.memory.blocks import authority, layouts, proof
from kronicle_shims.memory.blocks.proof import Proven
from kronicle_shims.memory.blocks.retracted import Screen
from kronicle_shims.memory.orient.changes import ENDINGS, Happening, Period
from kronicle_shims.memory.orient.fields import FormatEdit, Retraction
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.align import UNCHANGED, align
from kronicle_shims.text.blocks import source
from kronicle_shims.text.diff import likely_typo, word_diff


@dataclass
class Outdated:
    """A note, one of its sources, and the event that changed that source."""

    document: Document
    note: BlockRow
    changed: ChangedSource
    cause: Happening


@dataclass
class Sorted:
    """`real` has removals first, then the newest first. `respaced` are versions that changed no block."""

    real: list[Happening]
    reformatted: list[Happening]
    respaced: list[Happening]


def sort(period: Period) -> Sorted:
    found = Sorted([], [], [])
    for happening in reversed(period.here):
        event = happening.event
        if event.event_type in ENDINGS and event.payload.get("change") != "rederived":
            (found.reformatted if _is_format(happening) else found.real).append(happening)
    touched = {_revision(each) for each in period.here if each.event.event_type.startswith("block.")}
    puts = (each for each in reversed(period.here) if each.event.event_type == "document.put")
    found.respaced = [each for each in puts if _revision(each) not in touched and _has_other_text(each)]
    found.real.sort(key=lambda each: each.event.event_type == "block.superseded")
    return found


def retraction(
    period: Period, screen: Screen, happening: Happening, *, format_only: bool = False
) -> Retraction:
    event, document = happening.event, happening.document
    payload = event.payload
    is_removal = event.event_type != "block.superseded"
    kind = {"block.superseded": "supersession", "block.tombstoned": "tombstone"}.get(
        event.event_type, "retraction"
    )
    slug, reason = (
        document.slug if document else payload["doc_slug"],
        excerpt(payload.get("reason") or "", 300),
    )
    old, new = map(screen.shown, blocks_of(happening, period))
    placed = old or new
    found: Retraction = {
        "seq": event.seq,
        "event_type": event.event_type,
        "kind": "instruction" if document and is_instruction_file(document.path, document) else kind,
        "severity": "informational" if format_only else "safety" if is_removal else "behavioral",
        "block_id": payload.get("block_id"),
        "doc_slug": slug,
        "successor_block_id": payload.get("successor_block_id"),
        "reason": reason,
        "reason_line": f"{slug}: {reason}",
        "heading_path": [excerpt(heading) for heading in placed.block.path] if placed else [],
        "old_text": excerpt(old.block.content) if old else None,
        "new_text": excerpt(new.block.content) if new else None,
        "diff": _diff(old, new),
    }
    if old and new and old.block.path != new.block.path:
        found["new_heading_path"] = [excerpt(heading) for heading in new.block.path]
    if old and new and likely_typo(old.block.content, new.block.content):
        found["hint"] = "likely_typo"
    if format_only:
        found["format_only"] = True
    return found


def of_note(screen: Screen, outdated: Outdated) -> Retraction:
    """The block is the note's, and the texts are its source's, as in what is pending."""
    event, changed, slug = outdated.cause.event, outdated.changed, outdated.document.slug
    source = screen.source(authority.described(changed))
    reason = f"its source, {changed.document.slug}, has changed"
    is_removal = changed.new_text is None
    return {
        "seq": event.seq,
        "event_type": event.event_type,
        "kind": "derived",
        "severity": "safety" if is_removal else "behavioral",
        "block_id": outdated.note.block_id,
        "doc_slug": slug,
        "successor_block_id": None,
        "reason": reason,
        "reason_line": f"{slug}: {reason}",
        "heading_path": [excerpt(heading) for heading in outdated.note.block.path],
        "old_text": source["old_text"],
        "new_text": source["new_text"],
        "diff": None
        if is_removal or source["old_text"] == WITHHELD
        else word_diff(mask(changed.source.content), mask(changed.new_text or ""), 400),
        "derived_from_change": source,
    }


def format_edit(period: Period, screen: Screen, happening: Happening) -> FormatEdit:
    payload = happening.event.payload
    return {
        "seq": happening.event.seq,
        "doc_slug": payload.get("doc_slug") or payload["slug"],
        "block_id": payload.get("block_id"),
        "successor_block_id": payload.get("successor_block_id"),
        "rules": ["rewrap" if "block_id" in payload else "blank_space"],
        "diff": _diff(*map(screen.shown, blocks_of(happening, period))),
    }


def blocks_of(happening: Happening, period: Period | None = None) -> tuple[Proven | None, Proven | None]:
    """The one that ended, and its successor. One that differs from the chain is withheld, and fails `period`."""
    ids = [happening.event.payload.get(name) for name in ("block_id", "successor_block_id")]
    checked = proof.prove(happening.store, list(filter(None, ids)))
    old, new = (block if isinstance(block := checked.get(each), Proven) else None for each in ids)
    if period and (bool(old), bool(new)) != tuple(map(bool, ids)):
        period.fail(proof.ROW_DIFFERS, happening.event.seq)
    return old, new


def _diff(old: Proven | None, new: Proven | None) -> str | None:
    if not (old and new):
        return None
    # A heading's bare text would hide a change of level.
    if old.block.level != new.block.level:
        return word_diff(mask(source(old.block)), mask(source(new.block)), 400)
    return word_diff(mask(old.block.content), mask(new.block.content), 400)


def _is_format(happening: Happening) -> bool:
    """kronicle-lite's events do not say how a block changed."""
    event = happening.event
    if "change" in event.payload or event.event_type != "block.superseded":
        return event.payload.get("change") in UNCHANGED
    old, new = blocks_of(happening)
    if not (old and new) or old.block == new.block:
        return False
    return align([old.block], [new.block], old.document.is_markdown)[0].change in UNCHANGED


def _revision(happening: Happening) -> tuple[object, object]:
    return happening.event.payload.get("doc_id"), happening.event.payload.get("revision")


def _has_other_text(put: Happening) -> bool:
    payload = put.event.payload
    before = layouts.version_before(put.store, payload["doc_id"], put.event.seq)
    return before is not None and before.payload["markdown_hash"] != payload["markdown_hash"]


def outdated_by(workspace: Workspace, scope: Scope, ended: list[Happening]) -> list[Outdated]:
    """Each note comes once for a source, however many of its blocks have that source."""
    causes = {_subject(happening): happening for happening in ended}
    found: dict[tuple[str, str], Outdated] = {}
    for document, note in authority.notes_in(workspace.stores) if causes else ():
        for changed in authority.changed_sources(workspace, note) if scope.covers(document.project) else ():
            if cause := next(filter(None, map(causes.get, _successors(workspace, changed.source))), None):
                key = (document.doc_id, changed.source.block_id)
                found.setdefault(key, Outdated(document, note, changed, cause))
    return list(found.values())


def _subject(happening: Happening) -> str:
    """A file that went missing ends no block."""
    payload = happening.event.payload
    return str(payload.get("block_id") or payload["doc_id"])


def _successors(workspace: Workspace, source: BlockRow) -> list[str]:
    """The ids that a change to this source can come under: it may have been re-wrapped, or changed twice."""
    ids, row = [source.doc_id, source.block_id], source
    while row.successor and row.successor not in ids and (found := lineage.locate(workspace, row.successor)):
        row = found[1]
        ids.append(row.block_id)
    return ids
