"""What was replaced or removed in a period, with edits of format alone kept apart."""

from dataclasses import dataclass
from typing import Any

from kronicle_shims.gate.change import Change, Origin, What
from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import history, proof
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.lineage import ChangedSource
from kronicle_shims.ledger.proof import Proven
from kronicle_shims.ledger.readers.retracted import WITHHELD
from kronicle_shims.memory.answers import excerpt
from kronicle_shims.memory.blocks import authority
from kronicle_shims.memory.blocks.retracted import Screen
from kronicle_shims.memory.orient.changes import ENDINGS, Happening, Period
from kronicle_shims.memory.orient.fields import FormatEdit, Retraction
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.align import UNCHANGED, align
from kronicle_shims.text.blocks import source
from kronicle_shims.text.diff import word_diff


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
    puts = (each for each in reversed(period.here) if each.event.event_type == EventType.DOCUMENT_PUT)
    found.respaced = [each for each in puts if _revision(each) not in touched and _has_other_text(each)]
    found.real.sort(key=lambda each: each.event.event_type == EventType.BLOCK_SUPERSEDED)
    return found


def retraction(
    period: Period, screen: Screen, happening: Happening, *, format_only: bool = False
) -> Retraction:
    event, document = happening.event, happening.document
    payload = event.payload
    is_instruction = bool(document and is_instruction_file(document.path, document))
    old, new = map(screen.shown, blocks_of(happening, period))
    placed = old or new
    change = Change(
        Origin("", document.slug if document else payload["doc_slug"], is_instruction=is_instruction),
        What.CHANGED if event.event_type == EventType.BLOCK_SUPERSEDED else What.REMOVED,
        placed.block.path if placed else (),
        old.block.content if old else None,
        new.block.content if new else None,
    )
    found = _as_retraction(event, change, payload.get("block_id"), excerpt(payload.get("reason") or "", 300))
    found["successor_block_id"], found["diff"] = payload.get("successor_block_id"), _diff(old, new)
    if event.event_type == EventType.DOCUMENT_MISSING and not is_instruction:
        found["kind"] = "retraction"
    if old and new and old.block.path != new.block.path:
        found["new_heading_path"] = [excerpt(heading) for heading in new.block.path]
    if format_only:
        found["severity"], found["format_only"] = "informational", True
    return found


def of_note(screen: Screen, outdated: Outdated) -> Retraction:
    """The block is the note's, and the texts are its source's, as in what is pending."""
    changed, note = outdated.changed, outdated.note
    source = screen.source(authority.described(changed))
    is_withheld = source["old_text"] == WITHHELD
    old_text = WITHHELD if is_withheld else changed.source.content
    change = Change(
        Origin("", outdated.document.slug), What.DERIVED, note.block.path, old_text, changed.new_text
    )
    reason = f"its source, {changed.document.slug}, has changed"
    found = _as_retraction(outdated.cause.event, change, note.block_id, reason)
    found["derived_from_change"] = source
    if changed.new_text is None:
        found["severity"] = "safety"
    elif not is_withheld:
        found["diff"] = change.diff(400)
    return found


def _as_retraction(event: Event, change: Change, block_id: str | None, reason: str) -> Retraction:
    """In the gate's words for that change, with its texts cut short."""
    shown: dict[str, Any] = change.as_json()
    found: Retraction = {
        "seq": event.seq,
        "event_type": event.event_type,
        "kind": shown["kind"],
        "severity": shown["severity"],
        "block_id": block_id,
        "doc_slug": change.origin.slug,
        "successor_block_id": None,
        "reason": reason,
        "reason_line": f"{change.origin.slug}: {reason}",
        "heading_path": [excerpt(heading) for heading in change.heading_path],
        "old_text": change.old_text and excerpt(change.old_text),
        "new_text": change.new_text and excerpt(change.new_text),
        "diff": None,
    }
    if "hint" in shown:
        found["hint"] = shown["hint"]
    return found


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
    if "change" in event.payload or event.event_type != EventType.BLOCK_SUPERSEDED:
        return event.payload.get("change") in UNCHANGED
    old, new = blocks_of(happening)
    if not (old and new) or old.block == new.block:
        return False
    return align([old.block], [new.block], old.document.is_markdown)[0].change in UNCHANGED


def _revision(happening: Happening) -> tuple[object, object]:
    return happening.event.payload.get("doc_id"), happening.event.payload.get("revision")


def _has_other_text(put: Happening) -> bool:
    payload = put.event.payload
    before = history.newest_version(put.store, payload["doc_id"], put.event.seq - 1)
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
    found = proof.locate(workspace, source.block_id)
    line = proof.succession(found) if isinstance(found, Proven) else []
    return [source.doc_id, *(each.row.block_id for each in line)]
