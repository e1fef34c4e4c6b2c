"""Moving a read forward, once its actor has been shown the present text or an operator has waived that."""

from __future__ import annotations

from kronicle_shims.gate import change as causes
from kronicle_shims.gate import readers
from kronicle_shims.ledger import documents, knowledge, reads, tracked_files, versions
from kronicle_shims.ledger.reads import Read
from kronicle_shims.text import view as views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.change import Stale
    from kronicle_shims.ledger.documents import Document
    from kronicle_shims.ledger.sources import Source
    from kronicle_shims.store.base import Store
    from kronicle_shims.store.workspace import Workspace
    from kronicle_shims.text.view import View

ACK, UNCHANGED = "ack", "unchanged"  # The `via`s of reads that moved without their actor's doing.


def chain_found(workspace: Workspace, found: list[Stale], caller_id: str) -> None:
    """Chains the files' new states. The caller's reads follow a harmless one, which spares the next check."""
    ids = {stale.document.doc_id for stale in found if stale.document and stale.cause != causes.UPSTREAM}
    known = [documents.by_id(workspace.local, doc_id) for doc_id in sorted(ids)]
    tracked_files.refresh(workspace, filter(None, known))
    for stale in found:
        if stale.source and stale.document and stale.source.real_path != stale.document.path:
            _chain_stand_in(workspace, stale.source, caller_id)
        if (
            stale.reliance
            and stale.source
            and not stale.changes
            and stale.reliance.read.actor_id == caller_id
        ):
            before = stale.reliance.read
            document = documents.by_path(workspace.local, stale.source.real_path)
            still_there = reads.select(workspace.local, "read_id = ?", (before.read_id,))
            if still_there and document and tracked_files.holds(document, stale.source):
                _follow(workspace, stale)


def record(
    workspace: Workspace, stale: Stale, view: View, via: str, document: Document | None = None
) -> None:
    """`view` is what the reader knows now. `document` is the version that it is of, if not the present one."""
    store = store_of(workspace, stale)
    with store.writing():
        if stale.cause in (causes.GONE, causes.DERIVED):
            put, retire = _told(store, stale, via)
        elif stale.cause == causes.UPSTREAM:
            if stale.merged:
                _follow(workspace, stale.merged)
            put, retire = [_upstream_read(store, stale, view)], []
        else:
            put, retire = _moved_on(store, stale, view, via, document)
        for read in (*put, *retire):
            read.via = via
        reads.change(store, stale.reader.owner, put=put, retire=retire, active=via not in (ACK, UNCHANGED))


def store_of(workspace: Workspace, stale: Stale) -> Store:
    return stale.reliance.store if stale.reliance else workspace.local


def _chain_stand_in(workspace: Workspace, source: Source, caller_id: str) -> None:
    """The file that a read was compared with, once its worktree is gone or its link points elsewhere."""
    if known := documents.by_path(workspace.local, source.real_path):
        tracked_files.refresh(workspace, [known])
    else:
        tracked_files.track(workspace.local, source, caller_id)


def _follow(workspace: Workspace, harmless: Stale) -> None:
    record(
        workspace, harmless, views.learn(harmless.view, harmless.current, set(), harmless.markdown), UNCHANGED
    )


def _moved_on(
    store: Store, stale: Stale, view: View, via: str, document: Document | None
) -> tuple[list[Read], list[Read]]:
    owner = stale.reader.owner
    before = stale.reliance.read if stale.reliance else None
    source = None if document else stale.source
    document = document or (tracked_files.track(store, source, owner) if source else stale.document)
    assert document
    read = knowledge.new_read(store, owner, document, source, before)
    knowledge.set_view(read, view, stale.current, stale.markdown)
    if before is None:
        return [read], []
    read.facet = readers.facet_for(stale.reader, before.facet)
    earlier = before.note("before_ack") or [before.seq, before.view]
    read.set_note("before_ack", earlier if via == ACK else None)
    if before.doc_id == document.doc_id or stale.reader.is_stood_in_for:
        return [read], []
    # The read passes to another file. What the actor knows of that file already is a separate matter.
    if reads.of_documents(store, owner, [document.doc_id]):
        read.facet = reads.named_facet(before.path) if before.is_own else f"{read.facet} from {before.path}"
    return [read], [before]


def _told(store: Store, stale: Stale, via: str) -> tuple[list[Read], list[Read]]:
    """The actor has been told that the file is gone, or that a note's sources have changed.

    A waived read is kept, since the file's return with another text is a later change.
    """
    assert stale.reliance
    before, reader = stale.reliance.read, stale.reader
    if stale.cause == causes.GONE and via != ACK and before.is_own and not reader.is_stood_in_for:
        return [], [before]
    facet = readers.facet_for(reader, before.facet)
    held = [read for read in reads.of_documents(store, reader.owner, [before.doc_id]) if read.facet == facet]
    read = held[0] if held and held[0].read_id > before.read_id else Read(*before.row())
    read.actor_id, read.facet = reader.owner, facet
    if stale.cause == causes.GONE:
        read.settled = readers.GONE
    else:
        read.set_note("told", [*(read.note("told") or ()), *stale.marks][-500:])
    return [read], []


def _upstream_read(store: Store, stale: Stale, view: View) -> Read:
    """The upstream text is a document of its own, so that the checkout's copy keeps its history."""
    local = stale.document or documents.by_slug(store, stale.slug)  # One that was unread is tracked by now.
    assert local
    slug = local.slug + readers.UPSTREAM_SUFFIX
    version = versions.Version(slug, local.title, stale.text, {**local.described, "truth": "upstream"})
    document = versions.commit(store, documents.by_slug(store, slug), version, "upstream")
    read = knowledge.new_read(store, stale.reader.owner, document, None, None)
    read.settled = stale.marks[0]
    knowledge.set_view(read, view, stale.current, stale.markdown)
    return read
