"""Recording that an actor was shown something, and getting back what it knows."""

from __future__ import annotations

import os

from kronicle_shims.ledger import documents, events, projects, reads
from kronicle_shims.ledger.reads import Read
from kronicle_shims.text import view as views
from kronicle_shims.text import viewcode
from kronicle_shims.text.blocks import split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from kronicle_shims.ledger.documents import Document
    from kronicle_shims.ledger.events import Event
    from kronicle_shims.ledger.sources import Source
    from kronicle_shims.ledger.store import Store
    from kronicle_shims.text.blocks import Block
    from kronicle_shims.text.view import View


class Shown:
    """The version of `document` that it names, or only the blocks at `ordinals`, was put before an actor.

    For a file, `source` is what the version was chained from. If the actor itself wrote the version,
    `edited_from` is the text before that, and the actor learns only its own edit.
    """

    __slots__ = ("advisory", "document", "edited_from", "ordinals", "source")

    def __init__(
        self,
        document: Document,
        source: Source | None = None,
        *,
        ordinals: Iterable[int] | None = None,
        edited_from: str | None = None,
        advisory: bool = False,
    ) -> None:
        self.document, self.source, self.edited_from, self.advisory = document, source, edited_from, advisory
        self.ordinals = None if ordinals is None else set(ordinals)


def record(store: Store, actor_id: str, shown: Sequence[Shown], *, via: str) -> None:
    """`via` says how, for people: "read", "put", "recall", "launch", ... Each document may come once."""
    with store.writing():
        known: dict[str, list[Read]] = {}
        for read in reads.of_documents(store, actor_id, [item.document.doc_id for item in shown]):
            known.setdefault(read.doc_id, []).append(read)
        put, retire = [], []
        for item in shown:
            facets = known.get(item.document.doc_id, [])
            before = next((read for read in facets if not read.facet), None)
            read = new_read(store, actor_id, item.document, item.source, before)
            read.via, read.advisory = via, int(item.advisory or read.advisory)
            if item.ordinals is None and item.edited_from is None:
                read.set_note("before_ack", None)
                retire += facets
            else:
                _learn_part(store, item, before, read)
            put.append(read)
        reads.change(store, actor_id, put=put, retire=retire)


def new_read(
    store: Store, actor_id: str, document: Document, source: Source | None, before: Read | None
) -> Read:
    """A read of the whole of the document's version, to take the place of `before`."""
    read = Read(actor_id, document.doc_id, seq=document.seq)
    if before and before.seq == document.seq:
        read.event_hash = before.event_hash
    else:
        read.event_hash = events.get(store, document.seq).this_hash
    read.path = source.path if source else document.path
    if document.on_disk:
        read.settled = source.fingerprint if source else ""
    else:
        read.settled = document.markdown_hash
    if before:
        read.advisory, read.notes = before.advisory, before.notes
        # Keep watching a link that it once read through: pointing that elsewhere is a change too.
        if read.path == document.path != before.path and os.path.realpath(before.path) == document.path:
            read.path = before.path
    _set_scope(read, document, before)
    return read


def set_view(read: Read, view: View, current: list[Block], markdown: bool) -> None:
    """Narrows a `new_read` of the version that has the `current` blocks."""
    read.view = viewcode.encode(view, current)
    read.set_note("whole", True if read.view and view.whole else None)
    if read.view and views.changes(view, current, markdown):
        read.settled = ""


def view_of(version: Event, code: str, markdown: bool) -> View:
    """What a read with this `view`, of this version, knows."""
    return viewcode.decode(code, split(version.payload["markdown"], markdown))


def _learn_part(store: Store, item: Shown, before: Read | None, read: Read) -> None:
    if item.ordinals is not None and (before is None or before.seq == read.seq):
        code = viewcode.add_seen(before.view if before else None, item.ordinals)
        if code is not None:
            read.view = code
            return
    markdown = item.document.is_markdown
    view = view_of(events.get(store, before.seq), before.view, markdown) if before else views.empty_view()
    current = split(documents.text_at(store, read.seq), markdown)
    if item.edited_from is not None:
        view = views.learn_own_edit(view, split(item.edited_from, markdown), current, markdown)
    if item.ordinals is not None:
        view = views.learn(view, current, item.ordinals, markdown)
    set_view(read, view, current, markdown)


def _set_scope(read: Read, document: Document, before: Read | None) -> None:
    """A file read through a link applies where the link is. One relied on in two projects applies everywhere."""
    project = document.project
    linked = read.path != document.path
    if linked and not document.described.get("global"):
        project = projects.containing(os.path.dirname(read.path)) or project
    if before and project and (linked or before.path != document.path):
        project = project if project.is_same(before.git_dir, before.origin) else None
    if project:
        read.root, read.git_dir, read.origin = project.root, project.git_dir, project.origin
