"""What an actor has been shown of the blocks that a recall finds, and recording what it is shown now."""

from collections.abc import Sequence
from dataclasses import dataclass

from kronicle_shims import times
from kronicle_shims.gate import readers
from kronicle_shims.ledger import documents, events
from kronicle_shims.ledger.proof import Proven
from kronicle_shims.ledger.readers import reads, record_read
from kronicle_shims.ledger.readers.reads import ACK, Read
from kronicle_shims.ledger.readers.record_read import Shown
from kronicle_shims.memory import project_documents
from kronicle_shims.memory.session import Session
from kronicle_shims.store.base import Store
from kronicle_shims.text import viewcode
from kronicle_shims.text.view import View

_RENEW_AFTER = times.HOUR  # Reads lapse, and actors stop counting as live, by the time of their last one.


@dataclass
class Familiar:
    """`read` is the actor's read of the block's document, if that covers the block."""

    proven: Proven
    read: Read | None

    @property
    def needs_recording(self) -> bool:
        read, document = self.read, self.proven.document
        if not self.proven.is_live or document.state == documents.MISSING:
            return False
        return read is None or read.seq != document.seq or read.at < times.now() - _RENEW_AFTER


def look_up(store: Store, actor: str, found: Sequence[Proven], *, related: bool = False) -> list[Familiar]:
    """With `related`, only what it was shown as a weaker match counts, and otherwise that does not."""
    own = {
        read.doc_id: read
        for read in reads.of_documents(store, actor, [proven.document.doc_id for proven in found])
        if (read.is_related if related else read.is_own) and not (read.via == ACK or readers.has_lapsed(read))
    }
    views: dict[str, View] = {}
    looked_up = []
    for proven in found:
        read = own.get(proven.document.doc_id) if proven.is_live else None
        if read and read.seq == proven.document.seq and (code := _with_block(read, proven)) is not None:
            read = read if code == read.view else None
        elif read:
            view = views[read.doc_id] = views.get(read.doc_id) or _view(read, proven)
            read = read if _has_seen(view, proven) else None
        looked_up.append(Familiar(proven, read))
    return looked_up


def record(session: Session, hits: Sequence[Familiar], related: Sequence[Familiar]) -> None:
    """Takes no lock unless something is new to the actor."""
    for store in dict.fromkeys(seen.proven.store for seen in (*hits, *related)):
        firm = _shown(session, [seen for seen in hits if seen.proven.store is store])
        unread = [seen.proven for seen in related if seen.proven.store is store and not seen.read]
        weak = _shown(session, look_up(store, session.actor, unread, related=True))
        if firm or weak:
            with store.writing():
                if firm:
                    record_read.record(store, session.actor, firm, via="recall")
                if weak:
                    record_read.record_related(store, session.actor, weak)


def _shown(session: Session, shown: Sequence[Familiar]) -> list[Shown]:
    items: dict[str, Shown] = {}
    for proven in (seen.proven for seen in shown if seen.needs_recording):
        document = proven.document
        if document.doc_id not in items:
            # With the file, the gate can tell by its bytes that nothing is pending.
            source = project_documents.held_source(document, session.workspace.key)
            items[document.doc_id] = Shown(document, source, ordinals=(), event_hash=proven.layout.event_hash)
        item = items[document.doc_id]
        item.ordinals = {*(item.ordinals or ()), *proven.ordinals}
    return list(items.values())


def _with_block(read: Read, proven: Proven) -> str | None:
    """The stored view once the block is in it, where that can be told without cutting the document."""
    return read.view and viewcode.add_seen(read.view, proven.ordinals)


def _view(read: Read, proven: Proven) -> View:
    if read.seq == proven.document.seq:
        return viewcode.decode(read.view, proven.layout.blocks)
    return record_read.view_of(events.get(proven.store, read.seq), read.view, proven.layout.markdown)


def _has_seen(view: View, proven: Proven) -> bool:
    if view.blocks == proven.layout.blocks:
        return all(view.seen[at] for at in proven.ordinals)
    return (proven.block, True) in zip(view.blocks, view.seen, strict=True)
