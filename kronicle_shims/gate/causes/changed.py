"""A document says something else than when it was read."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from kronicle_shims import inputs
from kronicle_shims.gate.causes import gone
from kronicle_shims.gate.change import Comparison, compare
from kronicle_shims.gate.findings import Excerpt, Stale
from kronicle_shims.gate.readers import Probe, Reader
from kronicle_shims.ledger import documents, events, tracked_files
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Source, Unreadable
from kronicle_shims.ledger.outputs.source import Output
from kronicle_shims.ledger.readers import reads, record_read
from kronicle_shims.ledger.readers.reads import Reliance
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text import view as views
from kronicle_shims.text.display import safe
from kronicle_shims.text.paging import next_page
from kronicle_shims.text.redactions import as_redacted_in
from kronicle_shims.text.view import View

NAME = "changed"
TAKEN_OVER = "takes_over"  # A note on a read: the id of a read of another copy, which it answers for.
FORMER_NAMES = "former_names"  # A note on a read: the paths that its actor has moved the file from.


class NewText(NamedTuple):
    """The reader is shown the sections that differ. `version` is the text's, if that is not the present one."""

    comparison: Comparison
    version: Document | None = None
    output: Output | None = None  # The text's, if a command printed it.
    takes_over: int = 0
    moved_from: str = ""

    def show(self, stale: Stale, room: int) -> Excerpt:
        return paged(self.comparison, room, partial(self.record, stale))

    def record(self, stale: Stale, view: View, workspace: Workspace, via: str) -> None:
        """`view` is what the reader knows now."""
        store = stale.reliance.store if stale.reliance else workspace.local
        reader, before = stale.reader, stale.reliance.read if stale.reliance else None
        source = None if self.version else stale.source
        with store.writing():
            tracked = tracked_files.track(store, source, reader.owner) if source else None
            tracked = self.output.chain(store) if self.output else tracked
            document = self.version or tracked or stale.document
            assert document
            read = record_read.new_read(store, reader.owner, document, source, before)
            record_read.set_view(read, view, self.comparison.blocks, self.comparison.markdown, before)
            if self.takes_over:
                read.set_note(TAKEN_OVER, self.takes_over)
            if self.moved_from:
                read.set_note(FORMER_NAMES, [*(read.note(FORMER_NAMES) or ()), self.moved_from])
            retire = []
            if before:
                read.facet = reader.facet_for(before.facet)
                earlier = before.note("before_ack") or [before.seq, before.view]
                read.set_note("before_ack", earlier if via == reads.ACK else None)
            if before and before.doc_id != document.doc_id and not reader.is_stood_in_for:
                # The read passes to another file. What the actor knows of that file already is a separate matter.
                retire = [before]
                if reads.of_documents(store, reader.owner, [document.doc_id]):
                    named = reads.named_facet(before.path)
                    read.facet = named if before.is_own else f"{read.facet} from {before.path}"
            reads.move(store, reader.owner, via, put=[read], retire=retire)


def find(workspace: Workspace, probe: Probe) -> Iterator[Stale]:
    """One with no changes, when the difference is none that matters."""
    reader, reliance, document = probe.reader, probe.reliance, probe.reliance.document
    if probe.unchanged or probe.problem:
        return
    if not probe.path:
        proposed = inputs.proposed_text(document.doc_id)
        text = documents.text_at(reliance.store, document.seq) if proposed is None else proposed
        yield against(reader, reliance, "", text, document.is_markdown, workspace.key)
        return
    try:
        source = Source(probe.path, probe.data, workspace.key)
    except Unreadable as error:
        yield gone.because(reader, reliance, probe.path, error.problem)
    else:
        stale = against(reader, reliance, probe.path, source.text, source.is_markdown, workspace.key)
        yield stale._replace(source=source)


def against(
    reader: Reader, reliance: Reliance, path: str, text: str, markdown: bool, key: bytes = b""
) -> Stale:
    """One read beside a text: the present one, or a past one. With the `key`, a new redaction is no change."""
    origin = reader.origin(NAME, reliance, path)
    comparison = compare(record_read.view_of_read(reliance), text, markdown)
    if key:
        view = comparison.view
        known = View(as_redacted_in(comparison.blocks, view.blocks, key), view.seen, view.whole)
        comparison = comparison._replace(view=known)
    changes = comparison.changes(origin)
    for other in _other_views(reader, reliance) if changes else ():
        if not views.changes(other, comparison.blocks, markdown):
            comparison, changes = comparison._replace(view=other), ()
    return Stale(origin, reader, reliance, changes, NewText(comparison))


def follow(workspace: Workspace, harmless: Stale) -> None:
    """Moves a read to a text that says the same, which spares the next check the comparison."""
    assert isinstance(harmless.remedy, NewText)
    view, _, markdown, blocks = harmless.remedy.comparison
    harmless.remedy.record(harmless, views.learn(view, blocks, set(), markdown), workspace, reads.UNCHANGED)


def paged(comparison: Comparison, room: int, record: Callable[[View, Workspace, str], None]) -> Excerpt:
    """Escapes and masks can be longer than what they stand for, so a page may need a second, smaller try."""
    budget = room
    while True:
        page = next_page(comparison.view, comparison.blocks, comparison.markdown, budget)
        text = safe(page.text).rstrip("\n")
        if len(text.encode()) <= room + 200 or budget < 500:
            return Excerpt(f"{text}\n", page.remaining, partial(record, page.view))
        budget //= 2


def _other_views(reader: Reader, reliance: Reliance) -> Iterator[View]:
    """Texts that the actor has also been shown: the one before an ack, and the one upstream."""
    if before_ack := reliance.read.note("before_ack"):
        seq, code = before_ack
        yield record_read.view_of(events.get(reliance.store, seq), code, reliance.document.is_markdown)
    upstream = reader.upstream_read(reliance.document.slug)
    if upstream and upstream.read.read_id > reliance.read.read_id:
        yield record_read.view_of_read(upstream)
