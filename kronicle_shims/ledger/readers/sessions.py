"""An agent's life in the store: what it loads at its start and later, and its end."""

import json
import os

from kronicle_shims import globs, times
from kronicle_shims.front import calls
from kronicle_shims.ledger import documents, retention
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.ledger.readers.actors import Actor
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

LAUNCHED_IN, PARENT = "launched_in", "parent"
_LAUNCHED_AFTER = "launched_after"  # The id of its newest read from before its latest launch.
LAUNCH = "launch"  # The `via` of those that came with it.


def wake(workspace: Workspace, actor_id: str, parent: str = "") -> None:
    """A new sub-agent acts on what its parent believed, so it starts with a copy of those reads.

    But a host hands it the instruction files as they were at the launch, whatever the parent has read since.
    """
    store = workspace.local
    with store.writing():
        actor = actors.get(store, actor_id)
        is_new = not actor.active_at
        actor.active_at, actor.ended = times.now(), 0
        elder = actors.get(store, parent) if parent and is_new else None
        if elder:
            actor.expects, actor.notes = elder.expects, elder.notes
            actor.set_note(PARENT, parent)
        actors.save(store, actor)
        if elder:
            copies = [Read(actor_id, *read.row()[1:]) for read in _handed_down(store, elder)]
            reads.change(store, actor_id, put=copies)


def _handed_down(store: Store, parent: Actor) -> list[Read]:
    held = [item.read for item in reads.of_actor(store, parent)]
    if (after := parent.note(_LAUNCHED_AFTER)) is None:
        return held
    where = "actor_id = ? AND read_id > ? AND via LIKE ?"
    at_launch = reads.history(store, where, (parent.actor_id, after, f"{LAUNCH}%"))
    given = {(read.doc_id, read.facet): read for read in at_launch}
    documents_given = {read.doc_id for read in at_launch}
    places = [place for group in json.loads(parent.expects or "{}").get("groups", ()) for place in group]
    loaded_today = {path for place in places for path in globs.expand(*place)}
    kept = (read for read in held if read.doc_id not in documents_given and read.path not in loaded_today)
    return [*kept, *given.values()]


def launched(store: Store, actor_id: str, expects: str, cwd: str) -> None:
    """The agent no longer has the files of an earlier launch that are gone."""
    held = reads.of_actor(store, actors.get(store, actor_id))
    gone = [i.read for i in held if _kind(i.document) == "instruction" and not os.path.exists(i.read.path)]
    reads.change(store, actor_id, retire=gone)
    actor = actors.get(store, actor_id)
    actor.expects = expects
    actor.set_note(LAUNCHED_IN, cwd)
    actor.set_note(_LAUNCHED_AFTER, max((item.read.read_id for item in held), default=0))
    actors.save(store, actor)


def end(workspace: Workspace, actor_id: str) -> None:
    """Its sub-agents end with it. The reads stay, for a resume."""
    store = workspace.local
    with store.writing():
        past = retention.surely_past(store)
        for actor in actors.everyone(store):
            if not actor.ended and actor_id in (actor.actor_id, actor.note(PARENT)):
                actor.ended = times.now()
                actors.save(store, actor)
                calls.forget(workspace.data_dir, actor.actor_id)
    for call in calls.of_actors(workspace.data_dir):
        if call.heard < past - actors.LIVE_FOR:  # Its host was killed.
            calls.forget(workspace.data_dir, call.actor)


def _kind(document: documents.Document) -> str:
    return str(document.described.get("source", {}).get("kind"))
