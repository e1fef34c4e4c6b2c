"""The writes that a check makes if it can. No verdict depends on them, and none waits for another writer."""

import os
from collections.abc import Sequence
from contextlib import suppress

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.causes import changed, output
from kronicle_shims.gate.causes.upstream.find import UpstreamText
from kronicle_shims.gate.findings import Finding, OwnChange, Pending, Stale
from kronicle_shims.gate.readers import Probe
from kronicle_shims.ledger import documents, tracked_files
from kronicle_shims.ledger.file_text import Source
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

_TOUCH_AFTER = 10 * times.MINUTE
_MOST_CHARACTERS = 300_000  # Chaining more would be felt. The next `read` or `pending` does it.


def after_check(workspace: Workspace, pending: Pending, *, patient: bool = False) -> None:
    """`patient` is for a command that reports: it chains texts of any size, and waits a moment for the lock."""
    wait = 2.0 if patient else 0.0
    with suppress(KronicleError, OSError):
        record_own(workspace, pending.findings, wait)
        found = [
            stale for stale in (*pending.stale, *pending.advisory, *pending.harmless) if stale.origin.path
        ]
        size = sum(len(stale.source.text) for stale in found if stale.source)
        if found and (patient or size <= _MOST_CHARACTERS):
            with workspace.local.writing(wait):
                chain_found(workspace, found, pending.caller.actor_id)
        if back := [probe.reliance.document for probe in pending.probes if _is_back(probe)]:
            with workspace.local.writing(wait):
                tracked_files.refresh(workspace, back)
        output.keep_up(workspace, pending, wait)
        if not patient:
            _note_activity(workspace, pending)


def record_own(workspace: Workspace, findings: Sequence[Finding], wait: float) -> None:
    """What an actor wrote counts as its read. Raises KronicleError if the store cannot be written."""
    if own := [found for found in findings if isinstance(found, OwnChange)]:
        with workspace.local.writing(wait):
            for change in own:
                if change.reliance is None or reads.is_held(workspace.local, change.reliance.read):
                    change.record(workspace)


def chain_found(workspace: Workspace, found: Sequence[Stale], caller_id: str) -> None:
    """Chains the files' new states. The caller's reads follow a harmless one."""
    store = workspace.local
    ids = {s.document.doc_id for s in found if s.document and not isinstance(s.remedy, UpstreamText)}
    tracked_files.refresh(workspace, filter(None, [documents.by_id(store, doc_id) for doc_id in sorted(ids)]))
    for stale in found:
        source, reliance = stale.source, stale.reliance
        if not (source and reliance):
            continue
        if source.real_path != reliance.document.path:
            _chain_stand_in(workspace, source, caller_id)
        if not stale.changes and reliance.read.actor_id == caller_id:
            document = documents.by_path(store, source.real_path)
            if reads.is_held(store, reliance.read) and document and tracked_files.holds(document, source):
                changed.follow(workspace, stale)


def _chain_stand_in(workspace: Workspace, source: Source, caller_id: str) -> None:
    """The file that a read was compared with, once its worktree is gone or its link points elsewhere."""
    if known := documents.by_path(workspace.local, source.real_path):
        tracked_files.refresh(workspace, [known])
    else:
        tracked_files.track(workspace.local, source, caller_id)


def _note_activity(workspace: Workspace, pending: Pending) -> None:
    known: dict[Store, Actor] = {workspace.local: pending.readers[0].actor} if pending.readers else {}
    for probe in pending.probes:
        if probe.reader.actor.actor_id == pending.caller.actor_id:
            known[probe.reliance.store] = probe.reader.actor
    for store, actor in known.items():
        if actor.active_at and abs(times.now() - actor.active_at) > _TOUCH_AFTER:
            actors.touch(store, actor.actor_id, wait=0)


def _is_back(probe: Probe) -> bool:
    """The file has the bytes that were read again, while the chain ends with another text or its loss."""
    if not (probe.unchanged and 0 < len(probe.data) <= _MOST_CHARACTERS):
        return False
    document, version = probe.reliance.document, probe.reliance.version
    is_behind = document.state == documents.MISSING or (
        document.seq != version.seq and document.markdown_hash != version.payload["markdown_hash"]
    )
    return is_behind and os.path.realpath(probe.path) == document.path
