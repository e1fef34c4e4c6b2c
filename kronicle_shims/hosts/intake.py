"""Puts what an event reports into the store."""

from __future__ import annotations

import os

from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.hosts import events, relevance, shellreads
from kronicle_shims.ledger import actors, untold
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import is_markdown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.front.shell.commands import SimpleCommand
    from kronicle_shims.hosts.agent import Agent
    from kronicle_shims.hosts.events import Event, Shown
    from kronicle_shims.hosts.recording import Recorder


def take(workspace: Workspace, agent: Agent, commands: list[SimpleCommand]) -> tuple[str, bool]:
    """Returns what the model should be told about it, and whether the store could be written."""
    event = agent.event

    def matters(path: str) -> bool:
        try:
            return relevance.is_document(workspace.local, path, event.cwd)
        except (OSError, ValueError):
            return is_markdown(os.path.basename(path))

    loaded = event.loaded + _nested(event)
    shown = [item for item in _shown(event, commands) if matters(item.path)]
    edited = [edit for edit in event.edited if matters(edit.path)]
    deleted = list(filter(matters, event.deleted))
    if not (loaded or shown or edited or deleted or event.kind == events.START):
        return "", True
    from kronicle_shims.hosts import recording  # Most files that an agent opens are source code.

    recorder = recording.Recorder(workspace, agent.actor, agent.parent)
    if event.kind == events.START:
        _start(recorder, agent)
    for path in loaded:
        if event.reloaded:
            recorder.add(path, recording.of_loaded, "loaded")
        else:
            recorder.add(path, recording.of_nested)
    for edit in edited:
        recorder.add(edit.path, recording.of_edit, edit)
    for path in deleted:
        recorder.add(path, recording.of_deletion)
    for item in shown:
        recorder.add(item.path, recording.of_shown, item, "shell" if event.command else "read tool")
    is_written = recorder.save(_patience(agent))
    return untold.unguarded(recorder.unguarded), is_written


def at_stake(event: Event, commands: list[SimpleCommand]) -> list[str]:
    """What `take` might have recorded, as far as that can be told without a store."""
    if event.kind == events.START:
        from kronicle_shims.hosts.loading.launch import launch_of

        try:
            launch = launch_of(event.host, event.cwd, event.other_roots)
        except Exception:
            return ["each instruction file"]
        return launch.project + launch.user
    paths = [item.path for item in _shown(event, commands)] + [edit.path for edit in event.edited]
    return event.loaded + [path for path in paths if is_markdown(os.path.basename(path))]


def prepare(workspace: Workspace, agent: Agent, commands: list[SimpleCommand]) -> None:
    """Before a shell line runs."""
    paths = {shown.path for command in commands for shown in shellreads.shown_by(command, None)}
    if wanted := [path for path in paths if relevance.is_document(workspace.local, path, agent.event.cwd)]:
        from kronicle_shims.hosts import recording

        recorder = recording.Recorder(workspace, agent.actor, agent.parent)
        for path in wanted:
            recorder.add(path, recording.of_printing)
        recorder.save(_patience(agent))


def replay(agent: Agent, commands: list[SimpleCommand]) -> str:
    return "".join({_replay(agent, command) for command in commands})


def _patience(agent: Agent) -> float:
    """Seconds to wait for the lock. The hook must still have time to set the reads aside."""
    return min(agent.timeout / 4, 2.0)


def _start(recorder: Recorder, agent: Agent) -> None:
    from kronicle_shims.hosts import recording
    from kronicle_shims.hosts.loading.launch import launch_of
    from kronicle_shims.ledger import sessions, unrecorded

    event, store = agent.event, recorder.workspace.local
    recorder.entries.append(unrecorded.Entry(unrecorded.WAKE))
    if event.parent and agent.named:  # It shares its parent's name, and so its life.
        return
    known = actors.get(store, agent.actor)
    if agent.parent and not known.active_at:  # It is about to inherit its parent's launch.
        known = actors.get(store, agent.parent)
    aside = (entry for found in unrecorded.load(agent.data_dir).values() for entry in found)
    has_launched = known.expects or any(e.expects and e.actor in (agent.actor, agent.parent) for e in aside)
    if event.reloaded or not has_launched:
        # By the time of a compaction the shell may have moved, and the host's instructions have not.
        cwd = (known.note(sessions.LAUNCHED_IN) if event.compacted else None) or event.cwd
        recording.add_launch(recorder, launch_of(event.host, cwd, event.other_roots), cwd)


def _shown(event: Event, commands: list[SimpleCommand]) -> list[Shown]:
    printed = [shown for command in commands for shown in shellreads.shown_by(command, event.output)]
    return event.shown + printed + shellreads.shown_by_patterns(event)


def _nested(event: Event) -> list[str]:
    """These hosts load the instruction files on the way to a file that the agent opens, and do not say so."""
    if event.host not in ("cursor", "copilot") or not event.shown:
        return []
    from kronicle_shims.hosts.loading.nested import loaded_on_the_way

    return loaded_on_the_way(event.host, event.cwd, [item.path for item in event.shown])


def _replay(agent: Agent, command: SimpleCommand) -> str:
    output = agent.event.output
    if tool_name(command.argv[0]) != "kronicle" or command.argv[1:2] != ["read"]:
        return ""
    if command.redirected or (command.piped and output is None):
        return ""
    from kronicle_shims.hosts import replay

    actor = command.env.get("KRONICLE_ACTOR") or agent.actor
    with Workspace(agent.data_dir, agent.request().store_url()) as workspace:
        recorded = replay.record_read(workspace, actor, command, output)
    if recorded and (output is None or "cannot record this read" in output):
        return "kronicle: that read has now been recorded, from outside the sandbox. Nothing needs mending.\n"
    return ""
