"""The dear half of a check: load the texts behind a probe whose bytes differ, and compare them."""

from __future__ import annotations

from kronicle_shims.gate import stale as causes
from kronicle_shims.gate.stale import Change, Stale
from kronicle_shims.gate.survey import UPSTREAM_SUFFIX
from kronicle_shims.ledger import documents, events, knowledge, sources, tracking
from kronicle_shims.ledger.disk import Unreadable
from kronicle_shims.text import view as views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.survey import Probe, Reader
    from kronicle_shims.ledger.reads import Reliance
    from kronicle_shims.text.view import View


def differing(probe: Probe, key: bytes) -> Stale:
    """Its `changes` are empty when the difference is none that matters."""
    reliance = probe.reliance
    document, markdown = reliance.document, reliance.document.is_markdown
    stale = Stale(causes.CHANGED, probe.reader, reliance, probe.path, document.slug)
    problem = probe.problem
    try:
        stale.source = sources.Source(probe.path, probe.data, key) if probe.path and not problem else None
    except Unreadable as error:
        problem = error.problem
    if problem:
        stale.cause, stale.note = causes.GONE, f"the file {problem}"
        stale.changes = [Change(stale, "missing", (), reliance.version.payload["markdown"][:400], None)]
        return stale
    text = stale.source.text if stale.source else documents.text_at(reliance.store, document.seq)
    stale.compare(view_of(reliance), text, stale.source.is_markdown if stale.source else markdown)
    for other in _other_views(probe) if stale.changes else ():
        if not views.changes(other, stale.current, markdown):
            stale.view, stale.changes = other, []
    return stale


def unread(reader: Reader, path: str, why: str, key: bytes) -> Stale | None:
    """None for a file that is empty or is not text: nobody could be asked to read it."""
    try:
        source = sources.load(path, key)
    except Unreadable:
        return None
    stale = Stale(causes.UNREAD, reader, None, source.path, tracking.slug_of(source))
    stale.source, stale.note = source, why
    stale.compare(views.whole_view([]), source.text, source.is_markdown)
    stale.changes = [Change(stale, "unread", (), None, source.text[:400])]
    return stale if stale.current else None


def view_of(reliance: Reliance) -> View:
    return knowledge.view_of(reliance.version, reliance.read.view, reliance.document.is_markdown)


def _other_views(probe: Probe) -> list[View]:
    """Texts that the actor has also been shown: the one before an ack, and the one upstream."""
    reliance, found = probe.reliance, []
    before_ack = reliance.read.note("before_ack")
    if before_ack:
        seq, code = before_ack
        found.append(knowledge.view_of(events.get(reliance.store, seq), code, reliance.document.is_markdown))
    upstream = probe.reader.upstream.get(reliance.document.slug + UPSTREAM_SUFFIX)
    if upstream and upstream.read.read_id > reliance.read.read_id:
        found.append(view_of(upstream))
    return found
