"""A file that was read has been deleted, moved away or made unreadable."""

from collections.abc import Iterator
from functools import partial

from kronicle_shims.gate import readers
from kronicle_shims.gate.change import Change, What
from kronicle_shims.gate.findings import Excerpt, Stale
from kronicle_shims.gate.readers import Probe, Reader
from kronicle_shims.ledger.readers import reads
from kronicle_shims.ledger.readers.reads import Reliance
from kronicle_shims.store.workspace import Workspace

NAME = "gone"


class Loss:
    """The reader is only told."""

    def show(self, stale: Stale, room: int) -> Excerpt:
        return Excerpt("Do not rely on what it said.\n", 0, partial(_record, stale))


def find(workspace: Workspace, probe: Probe) -> Iterator[Stale]:
    if probe.problem and not probe.unchanged:
        yield because(probe.reader, probe.reliance, probe.path, probe.problem)


def because(reader: Reader, reliance: Reliance, path: str, problem: str) -> Stale:
    origin = reader.origin(NAME, reliance, path, f"the file {problem}")
    change = Change(origin, What.MISSING, (), reliance.version.payload["markdown"][:400], None)
    return Stale(origin, reader, reliance, (change,), Loss())


def _record(stale: Stale, workspace: Workspace, via: str) -> None:
    """A waived read is kept, since the file's return with another text is a later change."""
    assert stale.reliance
    store, before, reader = stale.reliance.store, stale.reliance.read, stale.reader
    with store.writing():
        if via != reads.ACK and before.is_own and not reader.is_stood_in_for:
            reads.move(store, reader.owner, via, retire=[before])
        else:
            read = readers.owners_copy(reader, stale.reliance)
            read.settled = readers.GONE
            reads.move(store, reader.owner, via, put=[read])
