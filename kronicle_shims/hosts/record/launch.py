"""Recording the instruction files that an agent starts with."""

import json
import os
import sys

from kronicle_shims.front.hook import Agent
from kronicle_shims.hosts import registry
from kronicle_shims.hosts.activity import Activity
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.loading.launch import Launch, launch_of
from kronicle_shims.hosts.record import definitions
from kronicle_shims.hosts.record.recorder import OnDisk, Recorder, of_loaded, of_version
from kronicle_shims.ledger.readers import actors, sessions, unguarded_notice, unrecorded
from kronicle_shims.ledger.readers.unrecorded import Entry
from kronicle_shims.store.base import WRITE_WAIT
from kronicle_shims.store.workspace import Workspace


def gather_start(recorder: Recorder, agent: Agent, activity: Activity) -> None:
    event, store = agent.event, recorder.workspace.local
    recorder.entries.append(unrecorded.Entry(unrecorded.WAKE))
    known = actors.get(store, agent.actor)
    if agent.parent and not known.active_at:  # It is about to inherit its parent's launch.
        known = actors.get(store, agent.parent)
    aside = (entry for found in unrecorded.load(agent.data_dir).values() for entry in found)
    has_launched = known.expects or any(e.expects and e.actor in (agent.actor, agent.parent) for e in aside)
    if activity.reloaded or not has_launched:
        # By the time of a compaction the shell may have moved, and the host's instructions have not.
        cwd = (known.note(sessions.LAUNCHED_IN) if activity.compacted else None) or event.cwd
        launch = launch_of(event.host, cwd, event.other_roots)
        if event.facts.get("tells_of_start_late"):
            launch = registry.part(event.host, "loading").as_given(launch, event)
        # A host keeps the definitions that it found at its start, also through a compaction.
        kept = json.loads(known.expects or "{}").get(definitions.AT_LAUNCH) if activity.compacted else None
        if kept is None and not event.facts.get("loads_definitions_afresh"):
            kept = definitions.at_launch(event.host, cwd, recorder.workspace.key)
        add_launch(recorder, launch, cwd, kept)


def record_launch(workspace: Workspace, actor_id: str, launch: Launch, cwd: str) -> None:
    """For an agent without hooks. What is not guarded is said on stderr."""
    recorder = Recorder(workspace, actor_id)
    add_launch(recorder, launch, cwd)
    recorder.save(WRITE_WAIT)
    print(unguarded_notice.unguarded(recorder.unguarded), end="", file=sys.stderr)


def add_launch(recorder: Recorder, launch: Launch, cwd: str, kept: dict[str, str] | None = None) -> None:
    root = project_root(cwd)
    paths = {os.path.realpath(path): path for path in (*launch.project, *launch.user, *launch.memory)}
    entry = Entry(unrecorded.LAUNCH, cwd)
    expects = {"groups": launch.places, "except": launch.passed_over}
    entry.expects = json.dumps(
        {**expects, **({definitions.AT_LAUNCH: kept} if kept else {})}, separators=(",", ":")
    )
    recorder.entries.append(entry)
    for path in paths.values():
        kind = "memory" if path in launch.memory else "instruction"
        everywhere = launch.everywhere(path, root)
        if path not in launch.given:
            recorder.add(path, of_loaded, sessions.LAUNCH, kind, everywhere, launch.cut.get(path))
        elif text := launch.given[path]:  # Otherwise it is pending as a new instruction file.
            recorder.add(path, _of_given, text, everywhere)


def _of_given(workspace: Workspace, actor: str, path: str, text: str, everywhere: bool | None) -> list[Entry]:
    file = OnDisk(workspace, path, None if os.path.exists(path) else text.encode())
    entries = of_version(workspace, file, text, sessions.LAUNCH)
    for entry in entries:
        entry.kind, entry.everywhere = "instruction", everywhere
    return entries
