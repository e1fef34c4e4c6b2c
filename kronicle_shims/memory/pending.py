"""What is pending, with the blocks and events that it concerns, which the gate itself does not need."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kronicle_shims import times
from kronicle_shims.front.hook import REMEDY
from kronicle_shims.gate import freezes, upkeep
from kronicle_shims.gate.change import MOST_LISTED, Change, What, distinct
from kronicle_shims.gate.findings import Pending, Question, Stale
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger import blocks, catalog, events, history, lineage, proof
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.ledger.readers.reads import Reliance
from kronicle_shims.ledger.readers.retracted import WITHHELD
from kronicle_shims.memory import answers
from kronicle_shims.memory.answers import ChainHead, TypedDict
from kronicle_shims.memory.blocks import authority
from kronicle_shims.memory.session import Session
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import source

_MOST_NOTES = 5


class NoteRef(TypedDict):
    doc_slug: str
    block_id: str


class PendingReport(TypedDict):
    actor_id: str
    head: ChainHead
    pending_count: int
    pending_hidden: int
    pending: list[dict[str, Any]]
    warnings: list[dict[str, Any]]
    freezes: list[dict[str, Any]]
    notices: list[str]


@dataclass
class _Place:
    """Each is None where the chain has no such thing: for added or removed text, or a change only on disk."""

    read: BlockRow | None = None
    current: BlockRow | None = None
    seq: int | None = None


def pending_entries(workspace: Workspace, found: Sequence[Stale], limit: int) -> list[dict[str, Any]]:
    """Removals first, then in the order of the chain."""
    with proof.using_unchecked_rows(workspace.local):
        return _entries(workspace, found, limit) if found else []


def _entries(workspace: Workspace, found: Sequence[Stale], limit: int) -> list[dict[str, Any]]:
    histories: dict[int, _History] = {}
    for stale in found:
        if stale.reliance:
            histories |= dict.fromkeys(map(id, stale.changes), _History(workspace, stale.reliance))
    placed = [
        (each, histories[id(each)].place(each) if id(each) in histories else _Place())
        for each in distinct(stale.changes for stale in found)
    ]
    placed.sort(key=lambda pair: (not pair[0].is_removal, pair[1].seq is None, pair[1].seq or 0))
    notes = by_source(workspace)
    return [
        {
            **change.as_json(),
            "seq": place.seq,
            "read": {
                **_named(place.read),
                "head_seq": histories[id(change)].head_seq if id(change) in histories else None,
            },
            "current": _named(place.current) if place.current else None,
            "derived_notes": notes.get(place.read.block_id, [])[:_MOST_NOTES] if place.read else [],
            "resolve": REMEDY,
        }
        for change, place in placed[:limit]
    ]


class _History:
    """Every block that a document has had, for one read of it."""

    def __init__(self, workspace: Workspace, reliance: Reliance) -> None:
        self.workspace, self.reliance = workspace, reliance

    def place(self, change: Change) -> _Place:
        if change.what is What.DERIVED:
            return self._derived.get((change.heading_path, change.old_text), _Place())
        read, current = self._read(change), self._current(change)
        if change.what is What.MISSING:
            return _Place(read, None, self._missing_at())
        seq = read.ended_seq if read else current.seq if current else None
        return _Place(read, current, seq)

    @cached_property
    def head_seq(self) -> int:
        """Where the chain stood at the read."""
        store, read = self.reliance.store, self.reliance.read
        return history.seq_at(store, times.iso(read.at), read.seq)

    def _read(self, change: Change) -> BlockRow | None:
        revision, path = (
            self.reliance.version.payload["revision"],
            change.old_heading_path or change.heading_path,
        )
        known = (row for row in self._by_text.get(change.old_text, ()) if row.revision <= revision)
        return max(
            known, key=lambda row: (row.block.path == path, row.status != blocks.LIVE, row.seq), default=None
        )

    def _current(self, change: Change) -> BlockRow | None:
        live = (row for row in self._by_text.get(change.new_text, ()) if row.status == blocks.LIVE)
        here = (row for row in live if row.block.path == change.heading_path)
        return max(here, key=lambda row: row.seq, default=None)

    def _missing_at(self) -> int | None:
        reliance = self.reliance
        return history.last_missing(reliance.store, reliance.document.doc_id, reliance.read.seq)

    @cached_property
    def _rows(self) -> list[BlockRow]:
        return catalog.blocks_ever(self.reliance.store, self.reliance.document.doc_id)

    @cached_property
    def _by_text(self) -> dict[str | None, list[BlockRow]]:
        """A heading whose level changed is shown as it is written."""
        found: dict[str | None, list[BlockRow]] = {}
        for row in self._rows:
            for text in {row.content, source(row.block)}:
                found.setdefault(text, []).append(row)
        return found

    @cached_property
    def _derived(self) -> dict[tuple[tuple[str, ...], str | None], _Place]:
        """What was read is the note, and what is current is its source."""
        return {
            (note.block.path, was): _Place(note, changed.current, changed.source.ended_seq)
            for note in self._rows
            if note.status == blocks.LIVE
            for changed in lineage.changed_sources(self.workspace, note)
            for was in (changed.source.content, WITHHELD)
        }


def _named(row: BlockRow | None) -> dict[str, str | None]:
    if row is None:
        return {"block_id": None, "content_hash": None}
    return {"block_id": row.block_id, "content_hash": content_hash(row.content)}


def find_pending(session: Session, scope: Scope, renew: Renew = Renew.NEVER) -> Pending:
    question = Question(session.caller, scope, None, session.fetch_seconds, renew=renew)
    return collect(session.workspace, question, partial=True)


def pending(session: Session) -> PendingReport:
    found = find_pending(session, session.scope, Renew.WHEN_DUE)
    upkeep.after_check(session.workspace, found, patient=True)
    return pending_report(session.workspace, found)


def pending_report(workspace: Workspace, found: Pending) -> PendingReport:
    changes = found.changes()
    return {
        "actor_id": found.caller.actor_id,
        "head": answers.shown_head(events.head(workspace.local)),
        "pending_count": len(changes),
        "pending_hidden": len(found.changes(found.elsewhere)),
        "pending": pending_entries(workspace, found.stale, MOST_LISTED),
        "warnings": pending_entries(workspace, found.advisory, MOST_LISTED),
        "freezes": [freeze.as_json() for freeze in freezes.blocking(found)],
        "notices": notices(found),
    }


def notices(found: Pending) -> list[str]:
    return [mask(notice) for notice in (*found.notices, found.policy_error) if notice]


def by_source(workspace: Workspace) -> dict[str, list[NoteRef]]:
    """The live blocks that name each block as a source, in the stores that have answered."""
    found: dict[str, list[NoteRef]] = {}
    for document, note in authority.notes_in(
        workspace.stores if workspace.is_connected else [workspace.local]
    ):
        for entry in json.loads(note.derived_from):
            named: NoteRef = {"doc_slug": document.slug, "block_id": note.block_id}
            found.setdefault(entry["block_id"], []).append(named)
    return found
