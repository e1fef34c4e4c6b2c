"""The documents as they stood at a moment."""

from collections.abc import Iterator
from dataclasses import dataclass

from kronicle_shims import times
from kronicle_shims.hindsight import recompute, revisions
from kronicle_shims.hindsight.revisions import FirstSeen
from kronicle_shims.hindsight.snapshot import Snapshot
from kronicle_shims.ledger import events, history
from kronicle_shims.ledger.documents import UPSTREAM, Document
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.tracked_files import DISK
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.base import Store
from kronicle_shims.text.display import safe


@dataclass
class DocumentThen:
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
            "doc_slug": safe(self.document.slug),
            "path": self.document.path or None,
            "revision": version.payload["revision"],
            "seq": version.seq,
            "author": safe(version.actor_id),
            "text": mask(version.payload["markdown"]),
            "next_found_on_disk_at": self.changed_by,
            "read_revision": self.read_revision,
        }


def documents_at(
    snapshot: Snapshot, moment: int, actor: str | None, first_seen: FirstSeen
) -> list[DocumentThen]:
    """With an `actor`, only those that it relied on. What was gone, untracked or retracted is left out."""
    found = []
    for store in snapshot.stores:
        for then in _in_store(store, times.iso(moment), first_seen):
            then.read_revision = _read_revision(store, actor, then.document, moment) if actor else None
            if not actor or then.read_revision is not None:
                found.append(then)
    return sorted(found, key=lambda then: snapshot.label(then.document))


def _in_store(store: Store, at: str, first_seen: FirstSeen) -> Iterator[DocumentThen]:
    ended = {
        event.payload["doc_id"]: event.seq
        for event in history.of_types(store, (revisions.MISSING, revisions.UNTRACKED))
        if first_seen.time_of(store, event) <= at
    }
    for version in history.versions_at(store, at):
        following = _following(store, version)
        if following and first_seen.time_of(store, following) <= at:
            version, following = following, _following(store, following)
        document = revisions.document_of(store, version)
        is_there = (
            version.payload["markdown"].strip() and ended.get(version.payload["doc_id"], 0) < version.seq
        )
        if document and document.state != UPSTREAM and is_there:
            is_open = following and following.actor_id == DISK
            yield DocumentThen(
                document, version, first_seen.time_of(store, following) if following and is_open else None
            )


def _following(store: Store, version: Event) -> Event | None:
    return history.next_version(store, version.payload["doc_id"], version.seq)


def _read_revision(store: Store, actor: str, document: Document, moment: int) -> int | None:
    read = history.read_at(store, actor, document.doc_id, moment, not_via=recompute.NOT_READING)
    return int(events.get(store, read.seq).payload["revision"]) if read else None
