"""A purge clears nothing, and makes nobody stale.

A marker differs from the text that a file still holds, and two layouts of one paragraph get two markers. So the
gate's own comparison is made before and after, and a read whose verdict has changed is set right.
"""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from kronicle_shims.gate import readers
from kronicle_shims.gate.causes import changed, derived
from kronicle_shims.gate.readers import Probe, Reader
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hashing import fingerprint
from kronicle_shims.ledger import documents
from kronicle_shims.ledger.lineage import ChangedSource
from kronicle_shims.ledger.purge.rewrite import amend_reads
from kronicle_shims.ledger.readers import actors, reads, record_read
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import split
from kronicle_shims.text.view import whole_view


class ReadVerdict(NamedTuple):
    """`present` is the fingerprint of the file or output that the read was compared with, if it was one."""

    is_behind: bool
    changed_sources: set[str]
    present: str


def take(workspace: Workspace, store: Store, doc_ids: Collection[str]) -> dict[int, ReadVerdict]:
    """By the id of each read that a purge of these documents could bear on."""
    return {
        probe.reliance.read.read_id: ReadVerdict(
            _is_behind(workspace, probe),
            {found.source.block_id for found in _changed_sources(workspace, probe)},
            _present(workspace, probe),
        )
        for probe in _probes(workspace, store, doc_ids)
    }


def restore(
    workspace: Workspace, store: Store, doc_ids: Collection[str], taken: dict[int, ReadVerdict]
) -> None:
    amended = []
    for probe in _probes(workspace, store, doc_ids):
        read = Read(*probe.reliance.read.row())
        _set_right(workspace, probe, read, taken[read.read_id])
        if read.row() != probe.reliance.read.row():
            amended.append(read)
    amend_reads(store, amended)


def _set_right(workspace: Workspace, probe: Probe, read: Read, before: ReadVerdict) -> None:
    _, _, version, document = probe.reliance
    is_behind = _is_behind(workspace, probe)
    # The command may still print the text, and a check compares with that, not with the chain.
    if not before.is_behind and (is_behind or (document.is_output and version.is_purged)):
        read.settled = before.present or document.markdown_hash
    elif before.is_behind and not is_behind:
        blocks = split(version.payload["markdown"], document.is_markdown)
        record_read.set_view(read, whole_view([]), blocks, document.is_markdown)
        read.settled = ""
        read.set_note("before_ack", None)
    found = _changed_sources(workspace, probe)
    if marks := [each.mark for each in found if each.source.block_id not in before.changed_sources]:
        read.set_note("told", [*(read.note("told") or ()), *marks])


def _probes(workspace: Workspace, store: Store, doc_ids: Collection[str]) -> Iterator[Probe]:
    everywhere = Scope(os.sep).widened()
    for actor in actors.everyone(store) if doc_ids else ():
        held = reads.of_actor(store, actor)
        relied = tuple(item for item in held if item.document.state != documents.UPSTREAM)
        upstream = tuple(item for item in held if item.document.state == documents.UPSTREAM)
        reader = Reader(actor, actor.actor_id, relied, upstream)
        for item in relied:
            if item.document.doc_id in doc_ids or item.document.has_lineage:
                yield readers.probe(reader, item, everywhere, workspace.key)


def _is_behind(workspace: Workspace, probe: Probe) -> bool:
    return any(stale.changes for stale in changed.find(workspace, probe))


def _changed_sources(workspace: Workspace, probe: Probe) -> list[ChangedSource]:
    remedies = (stale.remedy for stale in derived.find(workspace, probe))
    return [found for each in remedies if isinstance(each, derived.NewSources) for found in each.sources]


def _present(workspace: Workspace, probe: Probe) -> str:
    store, _, _, document = probe.reliance
    if document.is_output:
        return fingerprint(documents.text_at(store, document.seq).encode(), workspace.key)
    return fingerprint(probe.data, workspace.key) if probe.path else ""
