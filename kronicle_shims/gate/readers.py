"""Whose reads a caller answers for, and which of those documents have other bytes now. No text is compared here."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kronicle_shims import inputs, times
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.front.identity import USER, Caller
from kronicle_shims.gate.change import Origin
from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hashing import content_hash, fingerprint
from kronicle_shims.ledger import documents
from kronicle_shims.ledger.file_text import Unreadable, read_bytes
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.ledger.readers.reads import Read, Reliance
from kronicle_shims.store.base import Store

UPSTREAM_SUFFIX = "@upstream"
GONE = "gone"  # What a read is settled on, once its actor has been told that the file is gone.


class Reader(NamedTuple):
    """An actor whose reads the caller answers for. `owner` is the actor whose reading clears them."""

    actor: Actor
    owner: str
    relied: tuple[Reliance, ...] = ()
    upstream: tuple[Reliance, ...] = ()  # Its reads of files as they stand on another git ref.

    @property
    def is_stood_in_for(self) -> bool:
        return self.owner != self.actor.actor_id

    def has_read(self, path: str) -> bool:
        real = inputs.real_path(path)
        held = (item for item in self.relied if not item.read.is_related)
        return any(real == item.document.path or path == item.read.path for item in held)

    def upstream_read(self, slug: str) -> Reliance | None:
        return next((item for item in self.upstream if item.document.slug == slug + UPSTREAM_SUFFIX), None)

    def facet_for(self, facet: str) -> str:
        """The facet under which the owner keeps its copy of one of this reader's views."""
        return f"as {self.actor.actor_id} {facet}".strip() if self.is_stood_in_for else facet

    def origin(self, cause: str, reliance: Reliance, path: str, note: str = "") -> Origin:
        document = reliance.document
        return Origin(
            cause, document.slug, path, self.actor.actor_id, note, is_instruction_file(path, document)
        )


class Probe(NamedTuple):
    """One read beside the present. For a file, `data` is its bytes, or `problem` says why there are none."""

    reader: Reader
    reliance: Reliance
    path: str
    unchanged: bool
    data: bytes = b""
    problem: str = ""


def of(store: Store, caller: Caller) -> list[Reader]:
    """The caller's own come first."""
    own = [_load(store, actors.get(store, actor_id), actor_id) for actor_id in caller.actor_ids]
    return own + [
        _load(store, actor, actor.actor_id if caller.all_readers else caller.actor_id)
        for actor in _others(store, caller)
    ]


def probe(reader: Reader, reliance: Reliance, scope: Scope, key: bytes, output: str | None = None) -> Probe:
    read, document = reliance.read, reliance.document
    if not read.path:
        proposed = inputs.proposed_text(document.doc_id) if output is None else output
        now = document.markdown_hash if proposed is None else content_hash(proposed)
        # A purge takes the hash of an output out, and leaves a keyed one in its place.
        keyed = None if output is None else fingerprint(output.encode(), key)
        return Probe(reader, reliance, "", read.settled in (now, keyed))
    path = scope.file_for(read)
    try:
        data = read_bytes(path)
    except Unreadable as error:
        return Probe(reader, reliance, path, read.settled == GONE, problem=error.problem)
    return Probe(reader, reliance, path, fingerprint(data, key) == read.settled, data)


def probes(found: Sequence[Reader], scope: Scope, key: bytes, outputs: Mapping[str, str]) -> list[Probe]:
    """Of another reader, only the reads that bear on this scope, and that the caller's own do not replace.

    A read of a command's output counts only if `outputs` has its present text, by the document's id.
    """
    own: dict[str, list[Probe]] = {}
    result = []
    for reader in found:
        for reliance in reader.relied:
            if reader is not found[0] and not scope.covers(reliance.read):
                continue
            output = outputs.get(reliance.document.doc_id)
            if output is None and reliance.document.is_output:
                continue
            probed = probe(reader, reliance, scope, key, output)
            if reader is found[0] and len(found) > 1:
                own.setdefault(_subject(probed), []).append(probed)
            is_answered = reader.is_stood_in_for and any(
                _stands_in(mine, probed, scope) for mine in own.get(_subject(probed), ())
            )
            if not is_answered and not _is_overtaken(probed):
                result.append(probed)
    return result


def owners_copy(reader: Reader, reliance: Reliance) -> Read:
    """The read as the reader's owner has it by now, or would have it. Call it under the write lock."""
    before, facet = reliance.read, reader.facet_for(reliance.read.facet)
    held = reads.of_documents(reliance.store, reader.owner, [before.doc_id])
    newer = (read for read in held if read.facet == facet and read.read_id > before.read_id)
    read = next(newer, Read(*before.row()))
    read.actor_id, read.facet = reader.owner, facet
    return read


def host_of(actor: Actor) -> str:
    prefix, colon, _ = actor.actor_id.partition(":")
    return actor.host or (prefix if colon and prefix in (*HOSTS, USER[:-1]) else "")


def has_lapsed(read: Read) -> bool:
    """A person's read does not bind them for ever."""
    return read.actor_id.startswith(USER) and read.at < times.now() - actors.LIVE_FOR


def _load(store: Store, actor: Actor, owner: str) -> Reader:
    held = [item for item in reads.of_actor(store, actor) if not has_lapsed(item.read)]
    relied = tuple(item for item in held if item.document.state != documents.UPSTREAM)
    upstream = tuple(item for item in held if item.document.state == documents.UPSTREAM)
    return Reader(actor, owner, relied, upstream)


def _others(store: Store, caller: Caller) -> list[Actor]:
    """The live readers, beside itself, that the caller answers for."""
    if not (caller.all_readers or caller.could_be):
        return []
    return [
        actor
        for actor in actors.live(store)
        if actor.actor_id not in caller.actor_ids
        and (caller.all_readers or host_of(actor) in caller.could_be or actor.actor_id in caller.could_be)
    ]


def _subject(probed: Probe) -> str:
    return os.path.realpath(probed.path) if probed.path else probed.reliance.document.doc_id


def _is_overtaken(probed: Probe) -> bool:
    """The worktree is gone, and the actor has since read the whole of the file that takes its place."""
    read = probed.reliance.read
    return (probed.path != read.path and not probed.problem) and any(
        other.read.path == probed.path and other.read.read_id > read.read_id and other.read.is_whole
        for other in probed.reader.relied
    )


def _stands_in(mine: Probe, theirs: Probe, scope: Scope) -> bool:
    """Whether the caller's own read answers for that of a reader that it could be."""
    own, other = mine.reliance.read, theirs.reliance.read
    if not scope.covers(own):
        return False
    if not own.is_own:
        return own.facet == theirs.reader.facet_for(other.facet) and own.read_id > other.read_id
    # A read of a file that is gone is about to be retired, and would then answer for nothing.
    return not own.view and (mine.unchanged or (own.read_id > other.read_id and not mine.problem))
