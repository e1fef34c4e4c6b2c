"""An agent's life in the store: what it loads at its start and later, and its end."""

import os
from collections.abc import Sequence

from kronicle_shims import jsonlite, times
from kronicle_shims.gate import calls
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.loading.launch import Launch
from kronicle_shims.hosts.recording import OnDisk
from kronicle_shims.ledger import actors, documents, knowledge, reads, tracking
from kronicle_shims.ledger.disk import Unreadable
from kronicle_shims.ledger.reads import Read
from kronicle_shims.ledger.workspace import Workspace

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


def record_launch(workspace: Workspace, actor_id: str, launch: Launch, cwd: str) -> None:
    """The agent has just been given these files, and no longer has those of an earlier launch that are gone."""
    store, root = workspace.local, project_root(cwd)
    with store.writing():
        held = reads.of_actor(store, actors.get(store, actor_id))
        gone = [
            i.read for i in held if _kind(i.document) == "instruction" and not os.path.exists(i.read.path)
        ]
        reads.change(store, actor_id, retire=gone)
        shown: dict[str, knowledge.Shown] = {}
        for path in (*launch.project, *launch.user, *launch.memory):
            everywhere = launch.everywhere(path, root)
            item = _loaded(workspace, actor_id, path, path in launch.memory, everywhere, launch.cut.get(path))
            shown |= {item.document.doc_id: item} if item else {}
        knowledge.record(store, actor_id, list(shown.values()), via="launch")
        actor = actors.get(store, actor_id)
        actor.expects = jsonlite.dumps({"groups": launch.places, "except": launch.passed_over})
        actor.set_note(LAUNCHED_IN, cwd)
        actors.save(store, actor)


def record_loaded(workspace: Workspace, actor_id: str, paths: Sequence[str], *, afresh: bool) -> None:
    """Unless the host is known to have loaded them `afresh`, an earlier read stands."""
    store = workspace.local
    with store.writing():
        for path in paths:
            if afresh or not has_read(workspace, actor_id, path):
                item = _loaded(workspace, actor_id, path)
                knowledge.record(store, actor_id, [item] if item else [], via="loaded")


def has_read(workspace: Workspace, actor_id: str, path: str) -> bool:
    document = documents.by_path(workspace.local, os.path.realpath(path))
    return bool(document and reads.of_documents(workspace.local, actor_id, [document.doc_id]))


def end(workspace: Workspace, actor_id: str) -> None:
    """Its sub-agents end with it. The reads stay, for a resume."""
    store = workspace.local
    with store.writing():
        for actor in actors.live(store):
            if actor_id in (actor.actor_id, actor.note(_PARENT)):
                actor.ended = times.now()
                actors.save(store, actor)
                calls.forget(workspace.data_dir, actor.actor_id)
    for call in calls.of_actors(workspace.data_dir):
        if call.heard < times.now() - actors.LIVE_FOR:  # Its host was killed.
            calls.forget(workspace.data_dir, call.actor)


def _loaded(
    workspace: Workspace,
    actor_id: str,
    path: str,
    memory: bool = False,
    everywhere: bool | None = None,
    last_line: int | None = None,
) -> knowledge.Shown | None:
    try:
        file = OnDisk(workspace, path)
    except Unreadable:
        return None
    ordinals = None if last_line is None else file.ordinals(1, last_line, None)
    if ordinals == []:
        return None
    kind = "memory" if memory else "instruction"
    document = tracking.track(workspace.local, file.source, actor_id, kind=kind, everywhere=everywhere)
    return knowledge.Shown(document, file.source, ordinals=ordinals, advisory=memory)


def _kind(document: documents.Document) -> str:
    return str(document.described.get("source", {}).get("kind"))
