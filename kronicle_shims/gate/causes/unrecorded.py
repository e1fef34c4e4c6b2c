"""A hook had to set a read aside, and it still cannot be recorded. A file that has changed since counts as unread."""

import os
from collections.abc import Iterator

from kronicle_shims import inputs
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.front.identity import Caller
from kronicle_shims.gate.causes import unread
from kronicle_shims.gate.findings import Finding, Notice, Pending
from kronicle_shims.git import projects
from kronicle_shims.hashing import fingerprint
from kronicle_shims.ledger.file_text import Source, Unreadable, read_bytes
from kronicle_shims.ledger.readers import unrecorded
from kronicle_shims.ledger.readers.unrecorded import Entry
from kronicle_shims.store.workspace import Workspace


def find(workspace: Workspace, pending: Pending) -> Iterator[Finding]:
    latest: dict[tuple[str, str], tuple[Entry, Source]] = {}
    for name, entries in unrecorded.load(workspace.data_dir).items():
        inputs.passes_until(0)
        if not entries:
            yield Notice(f"NOT guarded: the reads in {name} are unreadable. Delete that file.")
        for entry in entries:
            if entry.source and entry.what == unrecorded.READ and _answers_for(pending.caller, entry.actor):
                latest[entry.actor, entry.path] = (entry, entry.source)
    if latest:
        names = ", ".join(sorted({os.path.basename(path) for _, path in latest})[:5])
        yield Notice(f"NOT fully checked: reads of {names} are not recorded yet: {pending.question.obstacle}")
    for entry, source in latest.values():
        project = None if entry.everywhere else projects.containing(os.path.dirname(entry.path))
        if entry.kind == "memory" or not pending.scope.covers(project):
            continue
        try:
            if fingerprint(read_bytes(entry.path), workspace.key) != source.fingerprint:
                yield from unread.of(
                    pending.readers[0], entry.path, "changed since you read it", workspace.key
                )
        except Unreadable as error:
            yield Notice(f"warning: {entry.path}, which you read, {error.problem}.")


def _answers_for(caller: Caller, actor_id: str) -> bool:
    host = actor_id.partition(":")[0]
    names = {actor_id, host if host in HOSTS else ""}
    is_inherited = any(own.startswith(f"{actor_id}/") for own in caller.actor_ids)
    return caller.all_readers or is_inherited or bool(names & {*caller.actor_ids, *caller.could_be})
