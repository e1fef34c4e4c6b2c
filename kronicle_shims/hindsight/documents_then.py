"""The documents as they stood at a moment."""

from collections.abc import Iterator
from dataclasses import dataclass

from kronicle_shims import times
from kronicle_shims.front.secrets.masking import mask
from kronicle_shims.hindsight import recompute, revisions
from kronicle_shims.hindsight.first_seen import Sightings
from kronicle_shims.hindsight.revisions import shown
from kronicle_shims.hindsight.snapshot import Archive
from kronicle_shims.ledger import actors, events, reads
from kronicle_shims.ledger.documents import UPSTREAM, Document
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.tracked_files import DISK
from kronicle_shims.store.base import Store


@dataclass
class Stood:
    """`changed_by` is when the next change was found on disk: it may have been made before the moment.

    `read_revision` is what the actor that was asked about had last read of it.
    """

    document: Document
    version: Event
    changed_by: str | None = None
    read_revision: int | None = None

    def as_json(self) -> dict[str, object]:
        version = self.version
        return {
            "doc_slug": shown(self.document.slug),
            "path": self.document.path or None,
            "revision": version.payload["revision"],
            "seq": version.seq,
            "author": shown(version.actor_id),
            "text": mask(version.payload["markdown"]),
            "next_found_on_disk_at": self.changed_by,
            "read_revision": self.read_revision,
        }


def documents_at(archive: Archive, moment: int, actor: str | None, sightings: Sightings) -> list[Stood]:
    """With an `actor`, only those that it relied on. What was gone, untracked or retracted is left out."""
    found = []
    for store in archive.stores:
        for stood in _standing(store, times.iso(moment), sightings):
            stood.read_revision = _read_revision(store, actor, stood.document, moment) if actor else None
            if not actor or stood.read_revision is not None:
                found.append(stood)
    return sorted(found, key=lambda stood: archive.label(stood.document))


def _standing(store: Store, at: str, sightings: Sightings) -> Iterator[Stood]:
    ended = {
        event.payload["doc_id"]: event.seq
        for event in events.select(store, revisions.is_one_of((revisions.MISSING, revisions.UNTRACKED)))
        if sightings.time_of(store, event) <= at
    }
    sql = "SELECT max(seq) FROM events WHERE version_of IS NOT NULL AND occurred_at <= ? GROUP BY version_of"
    for (seq,) in store.stream(sql, (at,)):
        version = events.get(store, seq)
        following = _following(store, version)
        if following and sightings.time_of(store, following) <= at:
            version, following = following, _following(store, following)
        document = revisions.document_of(store, version)
        is_there = (
            version.payload["markdown"].strip() and ended.get(version.payload["doc_id"], 0) < version.seq
        )
        if document and document.state != UPSTREAM and is_there:
            is_open = following and following.actor_id == DISK
            yield Stood(
                document, version, sightings.time_of(store, following) if following and is_open else None
            )


def _following(store: Store, version: Event) -> Event | None:
    sql = "SELECT min(seq) FROM events WHERE version_of = ? AND seq > ?"
    seq = store.query(sql, (version.payload["doc_id"], version.seq))[0][0]
    return events.get(store, seq) if seq else None


def _read_revision(store: Store, actor: str, document: Document, moment: int) -> int | None:
    own = (
        f"actor_id = ? AND doc_id = ? AND (read_id <= ? OR {actors.HAS_CLOCK_NOTE}) "
        "AND via NOT IN (?, ?, ?, ?) AND (via <> ? OR facet = '')"
    )
    parameters = (
        actor,
        document.doc_id,
        recompute.last_read_id(moment),
        *recompute.NOT_READING,
        reads.RETIRED,
    )
    read = next((read for read in reversed(reads.history(store, own, parameters)) if read.at <= moment), None)
    if read is None or read.via == reads.RETIRED:
        return None
    return int(events.get(store, read.seq).payload["revision"])
