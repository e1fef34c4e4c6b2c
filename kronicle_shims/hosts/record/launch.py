"""Recording the instruction files that an agent starts with."""

import json
import os
import sys

from kronicle_shims.front.hook import Agent
from kronicle_shims.hosts.activity import Activity
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.loading.launch import Launch, launch_of
from kronicle_shims.hosts.record.recorder import Recorder, of_loaded
from kronicle_shims.ledger.readers import actors, sessions, unguarded_notice, unrecorded
from kronicle_shims.ledger.readers.unrecorded import Entry
from kronicle_shims.store.base import WRITE_WAIT
from kronicle_shims.store.workspace import Workspace


def gather_start(recorder: Recorder, agent: Agent, activity: Activity) -> None:
    event, store = agent.event, recorder.workspace.local
    recorder.entries.append(unrecorded.Entry(unrecorded.WAKE))
    if event.parent and agent.named:  # It shares its parent's name, and so its life.
        return
    known = actors.get(store, agent.actor)
    if agent.parent and not known.active_at:  # It is about to inherit its parent's launch.
        known = actors.get(store, agent.parent)
    aside = (entry for found in unrecorded.load(agent.data_dir).values() for entry in found)
    has_launched = known.expects or any(e.expects and e.actor in (agent.actor, agent.parent) for e in aside)
    if activity.reloaded or not has_launched:
        # By the time of a compaction the shell may have moved, and the host's instructions have not.
        cwd = (known.note(sessions.LAUNCHED_IN) if activity.compacted else None) or event.cwd
        add_launch(recorder, launch_of(event.host, cwd, event.other_roots), cwd)


def record_launch(workspace: Workspace, actor_id: str, launch: Launch, cwd: str) -> None:
    """For an agent without hooks. What is not guarded is said on stderr."""
    recorder = Recorder(workspace, actor_id)
    add_launch(recorder, launch, cwd)
    recorder.save(WRITE_WAIT)
    print(unguarded_notice.unguarded(recorder.unguarded), end="", file=sys.stderr)


def add_launch(recorder: Recorder, launch: Launch, cwd: str) -> None:
    root = project_root(cwd)
    paths = {os.path.realpath(path): path for path in (*launch.project, *launch.user, *launch.memory)}
    entry = Entry(unrecorded.LAUNCH, cwd)
    entry.expects = json.dumps({"groups": launch.places, "except": launch.passed_over}, separators=(",", ":"))
    recorder.entries.append(entry)
    for path in paths.values():
        kind = "memory" if path in launch.memory else "instruction"
        recorder.add(path, of_loaded, "launch", kind, launch.everywhere(path, root), launch.cut.get(path))
