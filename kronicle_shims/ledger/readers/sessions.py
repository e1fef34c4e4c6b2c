"""An agent's life in the store: what it loads at its start and later, and its end."""

import os

from kronicle_shims import times
from kronicle_shims.front import calls
from kronicle_shims.ledger import documents, retention
from kronicle_shims.ledger.readers import actors, reads
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

LAUNCHED_IN, _PARENT = "launched_in", "parent"


def wake(workspace: Workspace, actor_id: str, parent: str = "") -> None:
    """A new sub-agent acts on what its parent believed, so it starts with a copy of those reads."""
    store = workspace.local
    with store.writing():
        actor = actors.get(store, actor_id)
        is_new = not actor.active_at
        actor.active_at, actor.ended = times.now(), 0
        elder = actors.get(store, parent) if parent and is_new else None
        if elder:
            actor.expects, actor.notes = elder.expects, elder.notes
            actor.set_note(_PARENT, parent)
        actors.save(store, actor)
        if elder:
            copies = [Read(actor_id, *item.read.row()[1:]) for item in reads.of_actor(store, elder)]
            reads.change(store, actor_id, put=copies)


def launched(store: Store, actor_id: str, expects: str, cwd: str) -> None:
    """The agent no longer has the files of an earlier launch that are gone."""
    held = reads.of_actor(store, actors.get(store, actor_id))
    gone = [i.read for i in held if _kind(i.document) == "instruction" and not os.path.exists(i.read.path)]
    reads.change(store, actor_id, retire=gone)
    actor = actors.get(store, actor_id)
    actor.expects = expects
    actor.set_note(LAUNCHED_IN, cwd)
    actors.save(store, actor)


def end(workspace: Workspace, actor_id: str) -> None:
    """Its sub-agents end with it. The reads stay, for a resume."""
    store = workspace.local
    with store.writing():
        past = retention.surely_past(store)
        for actor in actors.everyone(store):
            if not actor.ended and actor_id in (actor.actor_id, actor.note(_PARENT)):
                actor.ended = times.now()
                actors.save(store, actor)
                calls.forget(workspace.data_dir, actor.actor_id)
    for call in calls.of_actors(workspace.data_dir):
        if call.heard < past - actors.LIVE_FOR:  # Its host was killed.
            calls.forget(workspace.data_dir, call.actor)


def _kind(document: documents.Document) -> str:
    return str(document.described.get("source", {}).get("kind"))
