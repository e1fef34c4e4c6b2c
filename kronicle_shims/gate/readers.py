"""The cheap half of a check: load what the caller relies on, and see which of it has other bytes now."""

from __future__ import annotations

import os

from kronicle_shims import globs
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import identity, jsonlite
from kronicle_shims.hashing import fingerprint
from kronicle_shims.ledger import actors, documents, reads
from kronicle_shims.ledger.disk import Unreadable, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.front.identity import Caller
    from kronicle_shims.gate.scope import Scope
    from kronicle_shims.ledger.actors import Actor
    from kronicle_shims.ledger.reads import Reliance
    from kronicle_shims.store.base import Store
    from kronicle_shims.store.workspace import Workspace

UPSTREAM_SUFFIX = "@upstream"
UNRECORDED = "unrecorded"  # The folder of the reads that a hook had to set aside.
_MOMENT = 0.2  # Seconds. No writer may hold up a check.


class Reader:
    """An actor whose reads the caller answers for. `owner` is the actor whose reading clears them."""

    __slots__ = ("actor", "owner", "relied", "upstream")

    def __init__(self, actor: Actor, owner: str, held: list[Reliance]) -> None:
        self.actor = actor
        self.owner = owner
        self.relied = [item for item in held if item.document.state != documents.UPSTREAM]
        self.upstream = {
            item.document.slug: item for item in held if item.document.state == documents.UPSTREAM
        }

    @property
    def is_stood_in_for(self) -> bool:
        return self.owner != self.actor.actor_id

    def has_read(self, path: str) -> bool:
        real = os.path.realpath(path)
        return any(real == item.document.path or path == item.read.path for item in self.relied)


class Probe:
    """One read beside the present. For a file, `data` is its bytes, or `problem` says why there are none."""

    __slots__ = ("data", "path", "problem", "reader", "reliance", "unchanged")

    def __init__(self, reader: Reader, reliance: Reliance, scope: Scope, key: bytes) -> None:
        self.reader, self.reliance = reader, reliance
        self.path = reliance.read.path and scope.file_for(reliance.read)
        self.data, self.problem = b"", ""
        try:
            self.data = read_bytes(self.path) if self.path else b""
            now = fingerprint(self.data, key) if self.path else reliance.document.markdown_hash
        except Unreadable as error:
            self.problem, now = error.problem, GONE
        self.unchanged = now == reliance.read.settled


GONE = "gone"  # What a read is settled on, once its actor has been told that the file is gone.


def set_aside_files(data_dir: str) -> list[str]:
    """Oldest first."""
    folder = os.path.join(data_dir, UNRECORDED)
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except (FileNotFoundError, NotADirectoryError):
        return []


def take_in(workspace: Workspace) -> str:
    """Records the reads that were set aside. Returns why not, if some are left."""
    try:
        if not set_aside_files(workspace.data_dir):
            return ""
        if workspace.local._open_transaction:  # Their files must not go before the commit.
            return "another write is under way."
        from kronicle_shims.hosts import notice
        from kronicle_shims.ledger import unrecorded

        owners = {e.path: e.actor for found in unrecorded.load(workspace.data_dir).values() for e in found}
        for path, why in unrecorded.write(workspace, [], _MOMENT).items():
            notice.postpone(workspace.data_dir, owners.get(path, ""), notice.unguarded({path: why}))
        return "they cannot be removed or read." if set_aside_files(workspace.data_dir) else ""
    except (KronicleError, OSError) as error:
        return str(error)


def readers(store: Store, caller: Caller) -> list[Reader]:
    """The caller's own come first."""
    own = [load_reader(store, actors.get(store, actor_id), actor_id) for actor_id in caller.actor_ids]
    return own + [
        load_reader(store, actor, actor.actor_id if caller.all_readers else caller.actor_id)
        for actor in identity.others(store, caller)
    ]


def load_reader(store: Store, actor: Actor, owner: str) -> Reader:
    held = [item for item in reads.of_actor(store, actor) if not identity.has_lapsed(item.read)]
    return Reader(actor, owner, held)


def probes(found: list[Reader], scope: Scope, key: bytes) -> list[Probe]:
    """Of another reader, only the reads that bear on this scope, and that the caller's own do not replace."""
    own: dict[str, list[Probe]] = {}
    result = []
    for reader in found:
        for reliance in reader.relied:
            if reader is not found[0] and not scope.covers(reliance.read):
                continue
            probe = Probe(reader, reliance, scope, key)
            if reader is found[0] and len(found) > 1:
                own.setdefault(_subject(probe), []).append(probe)
            is_answered = reader.is_stood_in_for and any(
                _stands_in(mine, probe, scope) for mine in own.get(_subject(probe), ())
            )
            if not is_answered and not _is_overtaken(probe):
                result.append(probe)
    return result


def expected_files(actor: Actor) -> list[str]:
    """The instruction files that the actor's host would load, were it to start now.

    `expects` has `groups`, each a list of [folder, pattern] of which the first that matches counts, and
    `except`, files that match but are not loaded.
    """
    if not actor.expects:
        return []
    from kronicle_shims.gate.instructions import is_conditional  # Only a host's session needs it.

    expects = jsonlite.loads(actor.expects)
    found: list[str] = []
    for group in expects.get("groups", ()):
        matched = ([path for path in globs.expand(*place) if os.path.getsize(path)] for place in group)
        found += next((paths for paths in matched if paths), [])
    return [path for path in found if path not in expects.get("except", ()) and not is_conditional(path)]


def _subject(probe: Probe) -> str:
    return os.path.realpath(probe.path) if probe.path else probe.reliance.document.doc_id


def _is_overtaken(probe: Probe) -> bool:
    """The worktree is gone, and the actor has since read the whole of the file that takes its place."""
    read = probe.reliance.read
    return (probe.path != read.path and not probe.problem) and any(
        other.read.path == probe.path and other.read.read_id > read.read_id and other.read.is_whole
        for other in probe.reader.relied
    )


def _stands_in(mine: Probe, theirs: Probe, scope: Scope) -> bool:
    """Whether the caller's own read answers for that of a reader that it could be."""
    own, other = mine.reliance.read, theirs.reliance.read
    if not scope.covers(own):
        return False
    if not own.is_own:
        return own.facet == facet_for(theirs.reader, other.facet) and own.read_id > other.read_id
    # A read of a file that is gone is about to be retired, and would then answer for nothing.
    return not own.view and (mine.unchanged or (own.read_id > other.read_id and not mine.problem))


def facet_for(reader: Reader, facet: str) -> str:
    """The facet under which the owner keeps its copy of one of the reader's views."""
    return f"as {reader.actor.actor_id} {facet}".strip() if reader.is_stood_in_for else facet
