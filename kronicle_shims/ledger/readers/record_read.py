"""Recording that an actor was shown something, and getting back what it knows."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kronicle_shims.git import history, projects
from kronicle_shims.ledger import documents, events
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.file_text import Source
from kronicle_shims.ledger.readers import reads
from kronicle_shims.ledger.readers.reads import Read, Reliance
from kronicle_shims.store.base import Store
from kronicle_shims.text import view as views
from kronicle_shims.text import viewcode
from kronicle_shims.text.blocks import Block, split
from kronicle_shims.text.view import View


class Glimpse(NamedTuple):
    """What pieces of an output add to the blocks that were shown: see `views.learn_glimpse`.

    With `owes_all`, the actor answers from now on for the whole document, seen or not.
    """

    unsure: Sequence[int] = ()
    removed: Sequence[str] = ()
    owes_all: bool = False


class Shown:
    """The version of `document` that it names, or only the blocks at `ordinals`, was put before an actor.

    For a file, `source` is what the version was chained from. If the actor itself wrote the version,
    `edited_from` is the text before that, and the actor learns only its own edit. `event_hash` is that of the
    version's event, from a caller that has checked it already.
    """

    def __init__(
        self,
        document: Document,
        source: Source | None = None,
        *,
        ordinals: Iterable[int] | None = None,
        edited_from: str | None = None,
        advisory: bool = False,
        event_hash: str = "",
        glimpse: Glimpse | None = None,
    ) -> None:
        self.event_hash, self.glimpse = event_hash, glimpse
        self.document, self.source, self.edited_from, self.advisory = document, source, edited_from, advisory
        self.ordinals = None if ordinals is None else set(ordinals)

    @property
    def path(self) -> str:
        return self.source.path if self.source else self.document.path

    @property
    def is_whole(self) -> bool:
        return self.ordinals is None and self.edited_from is None


def record(store: Store, actor_id: str, shown: Sequence[Shown], *, via: str) -> None:
    """`via` says how, for people: "read", "put", "recall", "launch", ... Each document may come once."""
    with store.writing():
        known: dict[str, list[Read]] = {}
        for read in reads.of_documents(store, actor_id, [item.document.doc_id for item in shown]):
            known.setdefault(read.doc_id, []).append(read)
        put: list[Read] = []
        retire: list[Read] = []
        names: dict[str, str] = {}
        for item in shown:
            facets = known.get(item.document.doc_id, [])
            after = _by_each_name(store, actor_id, item, [read for read in facets if read.is_own])
            for read in after:
                read.via = via if read.path == item.path else reads.SCOPE
            put += after
            if item.is_whole:
                retire += [read for read in facets if not read.is_own]
                names.update({read.path: read.doc_id for read in after if read.path})
            elif related := next((read for read in facets if read.is_related), None):
                retire.append(related)
                put += _still_only_related(store, item, related, after[-1])
        # A name may have led to another file before, as a link does that is pointed elsewhere.
        held = reads.select(store, "actor_id = ?", (actor_id,)) if names else []
        retire += [read for read in held if names.get(read.path, read.doc_id) != read.doc_id]
        reads.change(store, actor_id, put=put, retire=retire)


def record_related(store: Store, actor_id: str, shown: Sequence[Shown]) -> None:
    """Beside the actor's own reads, which it neither clears nor weakens."""
    with store.writing():
        held = reads.of_documents(store, actor_id, [item.document.doc_id for item in shown])
        before = {read.doc_id: read for read in held if read.is_related}
        put = [_related(store, actor_id, item, before.get(item.document.doc_id)) for item in shown]
        reads.change(store, actor_id, put=put)


def new_read(
    store: Store,
    actor_id: str,
    document: Document,
    source: Source | None,
    before: Read | None,
    event_hash: str = "",
) -> Read:
    """A read of the whole of the document's version, to take the place of `before`."""
    read = Read(actor_id, document.doc_id, seq=document.seq)
    if before and before.seq == document.seq:
        read.event_hash = before.event_hash
    else:
        read.event_hash = event_hash or events.get(store, document.seq).this_hash
    read.path = source.path if source else document.path
    if document.on_disk:
        read.settled = source.fingerprint if source else ""
    else:
        read.settled = document.markdown_hash
    if before:
        read.advisory, read.notes = before.advisory, before.notes
        if read.path != before.path and _leads_to(before.path, document):
            read.path = before.path
    _set_scope(read, document, before)
    if source and read.root:
        read.set_note(
            reads.POSITION, history.position(projects.Project(read.root, read.git_dir, read.origin))
        )
    return read


def set_view(
    read: Read, view: View, current: list[Block], markdown: bool, before: Read | None = None
) -> None:
    """Narrows a `new_read` of the version that has the `current` blocks."""
    read.view = viewcode.encode(view, current)
    read.set_note("whole", True if read.view and view.whole else None)
    if read.view and views.changes(view, current, markdown):
        read.settled = ""
        if before and before.root == read.root:
            read.set_note(reads.POSITION, before.position)


def view_of(version: Event, code: str, markdown: bool) -> View:
    """What a read with this `view`, of this version, knows."""
    return viewcode.decode(code, split(version.payload["markdown"], markdown))


def view_of_read(reliance: Reliance) -> View:
    return view_of(reliance.version, reliance.read.view, reliance.document.is_markdown)


def _by_each_name(store: Store, actor_id: str, item: Shown, own: list[Read]) -> list[Read]:
    """Each name of a file has a read of its own, since a link can be removed or pointed elsewhere by itself."""
    earlier = [read for read in own if read.path == item.path or _leads_to(read.path, item.document)]
    is_new_name = all(read.path != item.path for read in earlier)
    after = []
    for before in [*earlier, None] if is_new_name else earlier:
        read = new_read(store, actor_id, item.document, item.source, before, item.event_hash)
        read.facet = before.facet if before else reads.named_facet(read.path) if own else ""
        read.advisory = int(item.advisory or any(other.advisory for other in own))
        if item.is_whole:
            read.set_note("before_ack", None)
        else:
            _learn_part(store, item, before, read)
        after.append(read)
    return after


def _related(store: Store, actor_id: str, item: Shown, before: Read | None) -> Read:
    read = new_read(store, actor_id, item.document, item.source, before, item.event_hash)
    read.facet, read.via, read.advisory = reads.RELATED, reads.RELATED, 1
    _learn_part(store, item, before, read)
    return read


def _still_only_related(store: Store, item: Shown, before: Read, own: Read) -> list[Read]:
    """What is left of a related read, if anything, without the blocks that the actor's `own` has now."""
    read, markdown = _related(store, own.actor_id, item, before), item.document.is_markdown
    current = split(documents.text_at(store, read.seq), markdown)
    view, firm = viewcode.decode(read.view, current), viewcode.decode(own.view, current)
    known = {block for block, is_seen in zip(firm.blocks, firm.seen, strict=True) if is_seen}
    seen = [is_seen and block not in known for block, is_seen in zip(view.blocks, view.seen, strict=True)]
    read.via = reads.SCOPE
    set_view(read, View(view.blocks, seen, False), current, markdown)
    return [read] if any(seen) else []


def _leads_to(path: str, document: Document) -> bool:
    return bool(path) and os.path.realpath(path) == document.path


def _learn_part(store: Store, item: Shown, before: Read | None, read: Read) -> None:
    if before and not before.view and before.settled and before.settled == read.settled:
        return  # It knows all of these very bytes, even if a purge has since put markers in the version it read.
    unsure, removed, owes_all = item.glimpse or Glimpse()
    if item.ordinals is not None and not owes_all and (before is None or before.seq == read.seq):
        code = viewcode.add_seen(before.view if before else None, [*item.ordinals, *unsure])
        if code is not None:
            read.view = code
            return
    markdown = item.document.is_markdown
    view = view_of(events.get(store, before.seq), before.view, markdown) if before else views.empty_view()
    current = split(documents.text_at(store, read.seq), markdown)
    if item.edited_from is not None:
        view = views.learn_own_edit(view, split(item.edited_from, markdown), current, markdown)
    if owes_all and not view.whole:
        view = views.whole_view([block for block, seen in zip(view.blocks, view.seen, strict=True) if seen])
    if item.glimpse is not None:
        view = views.learn_glimpse(view, current, markdown, item.ordinals or (), unsure, removed)
    elif item.ordinals is not None:
        view = views.learn(view, current, item.ordinals, markdown)
    set_view(read, view, current, markdown, before)


def _set_scope(read: Read, document: Document, before: Read | None) -> None:
    """A file applies where the name that it was read by is. A text relied on in two projects applies everywhere."""
    project = document.project
    if before and project and not document.on_disk and not project.is_same(before.git_dir, before.origin):
        return
    if read.path != document.path and not document.described.get("global"):
        project = projects.containing(os.path.dirname(read.path)) or project
    if project:
        read.root, read.git_dir, read.origin = project.root, project.git_dir, project.origin
