"""A note still says the same, but a source that it was derived from does not."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from kronicle_shims.gate import readers
from kronicle_shims.gate.change import Change, What
from kronicle_shims.gate.findings import Excerpt, Stale
from kronicle_shims.gate.readers import Probe
from kronicle_shims.ledger import blocks, lineage
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.lineage import ChangedSource
from kronicle_shims.ledger.readers import reads, record_read, retracted
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.display import safe

NAME = "derived"
_MOST_REMEMBERED = 500


class NewSources(NamedTuple):
    """The reader is shown what each source says now. There is one for each change."""

    sources: tuple[ChangedSource, ...]

    def show(self, stale: Stale, room: int) -> Excerpt:
        text, shown = "", 0
        for change in stale.changes:
            now = "The source is gone."
            if change.new_text is not None:
                now = f"The source now says:\n{change.new_text[:1000]}"
            entry = safe(f"Derived from: {change.diff(400)}\n{now}\n")
            if shown and len((text + entry).encode()) > room:
                break
            text, shown = text + entry, shown + 1
        marks = [source.mark for source in self.sources[:shown]]
        return Excerpt(text, len(stale.changes) - shown, partial(_record, stale, marks))


def find(workspace: Workspace, probe: Probe) -> Iterator[Stale]:
    reliance = probe.reliance
    if not reliance.document.has_lineage:
        return
    told = reliance.read.note("told") or ()
    found: dict[str, tuple[BlockRow, ChangedSource]] = {}
    for note in _notes_seen(probe):
        for source in lineage.changed_sources(workspace, note):
            if source.mark not in told:
                found.setdefault(source.mark, (note, source))
    if found:
        slugs = ", ".join(dict.fromkeys(source.document.slug for _, source in found.values()))
        origin = probe.reader.origin(NAME, reliance, "", f"its source, {slugs}, has changed")
        reader = retracted.Viewer(reliance.read.actor_id)
        changes = tuple(
            Change(origin, What.DERIVED, note.block.path, _was(workspace, reader, source), source.new_text)
            for note, source in found.values()
        )
        sources = NewSources(tuple(source for _, source in found.values()))
        yield Stale(origin, probe.reader, reliance, changes, sources)


def _was(workspace: Workspace, reader: retracted.Viewer, changed: ChangedSource) -> str:
    may_see = reader.may_see(workspace.library, changed.document, changed.source)
    return changed.source.content if may_see else retracted.WITHHELD


def _notes_seen(probe: Probe) -> list[BlockRow]:
    store, view = probe.reliance.store, record_read.view_of_read(probe.reliance)
    seen = {block.content for block, was_seen in zip(view.blocks, view.seen, strict=True) if was_seen}
    notes = [blocks.checked(store, row) for row in blocks.checked_live(store, probe.reliance.document)]
    return [note for note in notes if note.content in seen]


def _record(stale: Stale, marks: list[str], workspace: Workspace, via: str) -> None:
    assert stale.reliance
    with stale.reliance.store.writing():
        read = readers.owners_copy(stale.reader, stale.reliance)
        read.set_note("told", [*(read.note("told") or ()), *marks][-_MOST_REMEMBERED:])
        reads.move(stale.reliance.store, stale.reader.owner, via, put=[read])
