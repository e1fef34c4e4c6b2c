"""The dear half of a check: load the texts behind a probe whose bytes differ, and compare them."""

from __future__ import annotations

from kronicle_shims.gate import change as causes
from kronicle_shims.gate.change import Change, Stale
from kronicle_shims.gate.readers import UPSTREAM_SUFFIX
from kronicle_shims.ledger import documents, events, knowledge, sources, tracked_files
from kronicle_shims.ledger.disk import Unreadable
from kronicle_shims.text import view as views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.readers import Probe, Reader
    from kronicle_shims.ledger.reads import Reliance
    from kronicle_shims.text.view import View


def differing(probe: Probe, key: bytes) -> Stale:
    """Its `changes` are empty when the difference is none that matters."""
    reader, reliance, document = probe.reader, probe.reliance, probe.reliance.document
    if probe.problem:
        return gone(reader, reliance, probe.path, probe.problem)
    if not probe.path:
        text = documents.text_at(reliance.store, document.seq)
        return against(reader, reliance, "", text, document.is_markdown)
    try:
        source = sources.Source(probe.path, probe.data, key)
    except Unreadable as error:
        return gone(reader, reliance, probe.path, error.problem)
    stale = against(reader, reliance, probe.path, source.text, source.is_markdown)
    stale.source = source
    return stale


def against(reader: Reader, reliance: Reliance, path: str, text: str, markdown: bool) -> Stale:
    """One read beside a text: the present one, a past one or a proposed one."""
    stale = Stale(causes.CHANGED, reader, reliance, path, reliance.document.slug)
    stale.compare(view_of(reliance), text, markdown)
    for other in _other_views(reader, reliance) if stale.changes else ():
        if not views.changes(other, stale.current, markdown):
            stale.view, stale.changes = other, []
    return stale


def gone(reader: Reader, reliance: Reliance, path: str, problem: str) -> Stale:
    stale = Stale(causes.GONE, reader, reliance, path, reliance.document.slug)
    stale.note = f"the file {problem}"
    stale.changes = [Change(stale, "missing", (), reliance.version.payload["markdown"][:400], None)]
    return stale


def unread(reader: Reader, path: str, why: str, key: bytes) -> Stale | None:
    """None for a file that is empty. Raises Unreadable."""
    return unread_source(reader, sources.load(path, key), why)


def unread_source(reader: Reader, source: sources.Source, why: str) -> Stale | None:
    stale = Stale(causes.UNREAD, reader, None, source.path, tracked_files.slug_of(source))
    stale.source, stale.note = source, why
    stale.compare(views.whole_view([]), source.text, source.is_markdown)
    stale.changes = [Change(stale, "unread", (), None, source.text[:400])]
    return stale if stale.current else None


def view_of(reliance: Reliance) -> View:
    return knowledge.view_of(reliance.version, reliance.read.view, reliance.document.is_markdown)


def _other_views(reader: Reader, reliance: Reliance) -> list[View]:
    """Texts that the actor has also been shown: the one before an ack, and the one upstream."""
    found = []
    before_ack = reliance.read.note("before_ack")
    if before_ack:
        seq, code = before_ack
        found.append(knowledge.view_of(events.get(reliance.store, seq), code, reliance.document.is_markdown))
    upstream = reader.upstream.get(reliance.document.slug + UPSTREAM_SUFFIX)
    if upstream and upstream.read.read_id > reliance.read.read_id:
        found.append(view_of(upstream))
    return found
