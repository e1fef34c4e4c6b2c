"""Making each actor's reads, its row and the read log agree again, without clearing anything."""

from kronicle_shims import times
from kronicle_shims.ledger import documents, file_text, tracked_files
from kronicle_shims.ledger.file_text import Unreadable
from kronicle_shims.ledger.integrity import verify_reads
from kronicle_shims.ledger.integrity.verify_reads import Witnesses
from kronicle_shims.ledger.readers import reads, record_read
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.store.base import Store
from kronicle_shims.text.blocks import split
from kronicle_shims.text.view import whole_view

REPAIR = "repair"  # The `via` of a read that stands for one that was lost.


def mend(store: Store) -> dict[str, list[Read]]:
    """Keeps every read that can be proved. Returns the actors that lost some, with what is left of those."""
    doubtful = {}
    for actor_id in verify_reads.actor_ids(store):
        seen = verify_reads.witnesses(store, actor_id)
        proven = [] if _is_stray(store, seen) else seen.proven
        kept = [read for read in proven or () if verify_reads.is_in_chain(store, read)]
        if proven is None or len(kept) < len(proven):
            doubtful[actor_id] = [read for read in proven or (*seen.held, *seen.logged) if read not in kept]
        _settle(store, seen, kept)
    return doubtful


def demand_rereading(store: Store, actor_id: str, doubtful: list[Read], key: bytes) -> None:
    """The actor answers for the whole of each document, and is taken to have seen none of it."""
    blanks = {}
    for read in doubtful:
        try:
            source = file_text.load(str(read.path), key) if read.path and not store.shared else None
        except Unreadable:
            source = None
        document = (
            tracked_files.track(store, source, tracked_files.DISK)
            if source
            else documents.by_id(store, read.doc_id)
        )
        if document and document.state != documents.UPSTREAM:
            blank = record_read.new_read(store, actor_id, document, source, None)
            current = split(documents.text_at(store, document.seq), document.is_markdown)
            record_read.set_view(blank, whole_view([]), current, document.is_markdown)
            blank.via = REPAIR
            blanks[document.doc_id] = blank
    reads.change(store, actor_id, put=list(blanks.values()), active=False)


def _is_stray(store: Store, seen: Witnesses) -> bool:
    """Rows whose actor's name was altered: the log has them under the right one."""
    sql = "SELECT 1 FROM read_log WHERE read_id = ? AND actor_id <> ?"
    is_known = seen.has_row or seen.logged
    return not is_known and all(store.one(sql, (read.read_id, seen.actor_id)) for read in seen.held)


def _settle(store: Store, seen: Witnesses, kept: list[Read]) -> None:
    if isinstance(seen.actor_id, str) and (seen.has_row or kept):
        verify_reads.replace(store, seen.actor or _remade(store, seen.actor_id), kept)
    else:
        for table in ("actors", "reads"):
            store.execute(f"DELETE FROM {table} WHERE actor_id = ?", (seen.actor_id,))
    if seen.spoiled or verify_reads.digest(seen.logged) != verify_reads.digest(kept):
        _align_log(store, seen, kept)


def _remade(store: Store, actor_id: str) -> Actor:
    """It counts as at work, because callers without identity answer only for those that are."""
    actor = Actor(actor_id, active_at=times.now())
    if row := verify_reads.actor_row(store, actor_id):
        left = Actor(*row[:-1])
        actor.host = left.host if isinstance(left.host, str) else ""
        if verify_reads.is_well_formed(left):
            actor.expects, actor.notes = left.expects or "", left.notes or ""
    return actor


def _align_log(store: Store, seen: Witnesses, kept: list[Read]) -> None:
    store.execute_many(
        "DELETE FROM read_log WHERE actor_id = ? AND read_id = ?",
        [(seen.actor_id, read_id) for read_id in seen.spoiled],
    )
    newest = {(read.doc_id, read.facet): 0 for read in seen.logged}
    newest |= {(read.doc_id, read.facet): read.read_id for read in kept}
    store.execute_many(
        "DELETE FROM read_log WHERE actor_id = ? AND doc_id = ? AND facet = ? AND read_id > ?",
        [(seen.actor_id, *subject, read_id) for subject, read_id in newest.items()],
    )
    for read in kept:
        store.execute("DELETE FROM read_log WHERE read_id = ?", (read.read_id,))
        verify_reads.log(store, read)
