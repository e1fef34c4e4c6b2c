"""Puts what an event reports into the store."""

from __future__ import annotations

import os

from kronicle_shims.hosts import events, relevance, shellreads
from kronicle_shims.ledger import actors
from kronicle_shims.ledger.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.rules.shellwords import SimpleCommand
    from kronicle_shims.hosts.agent import Agent
    from kronicle_shims.hosts.events import Event

# These hosts load the instruction files on the way to a file that the agent opens, and do not say so.
_NESTED = {"cursor": ("AGENTS.md",), "copilot": ("AGENTS.md", "CLAUDE.md", "GEMINI.md")}


def take(workspace: Workspace, agent: Agent, commands: list[SimpleCommand]) -> str:
    """Returns what the model should be told about it, if anything."""
    actor, event = agent.actor, agent.event
    if event.kind in (events.START, events.END):
        _start_or_end(workspace, agent)
        return ""
    if loaded := event.loaded + _nested(event):
        from kronicle_shims.hosts import sessions

        sessions.record_loaded(workspace, actor, loaded, afresh=event.reloaded)
    _reads_and_edits(workspace, actor, event, commands)
    return "".join({_replay(agent, command) for command in commands})


def prepare(workspace: Workspace, agent: Agent, commands: list[SimpleCommand]) -> None:
    """Before a shell line runs."""
    for path in {shown.path for command in commands for shown in shellreads.shown_by(command, None)}:
        if relevance.is_document(workspace.local, path, agent.event.cwd):
            from kronicle_shims.hosts import recording

            recording.chain(workspace, agent.actor, path)


def _start_or_end(workspace: Workspace, agent: Agent) -> None:
    from kronicle_shims.hosts import sessions
    from kronicle_shims.hosts.loading.launch import launch_of

    actor, event = agent.actor, agent.event
    if event.parent and agent.named:  # It shares its parent's name, and so its life.
        return
    known = actors.get(workspace.local, actor)
    if event.kind == events.END:
        sessions.end(workspace, actor)
    elif event.reloaded or not known.expects:
        # By the time of a compaction the shell may have moved, and the host's instructions have not.
        cwd = (known.note(sessions.LAUNCHED_IN) if event.compacted else None) or event.cwd
        sessions.record_launch(workspace, actor, launch_of(event.host, cwd, event.other_roots), cwd)


def _reads_and_edits(workspace: Workspace, actor: str, event: Event, commands: list[SimpleCommand]) -> None:
    def matters(path: str) -> bool:
        return relevance.is_document(workspace.local, path, event.cwd)

    printed = [shown for command in commands for shown in shellreads.shown_by(command, event.output)]
    printed += shellreads.shown_by_patterns(event)
    shown = [item for item in event.shown + printed if matters(item.path)]
    edited = [edit for edit in event.edited if matters(edit.path)]
    deleted = list(filter(matters, event.deleted))
    if not (shown or edited or deleted):
        return
    from kronicle_shims.hosts import recording  # Most files that an agent opens are source code.

    for edit in edited:
        recording.record_edit(workspace, actor, edit)
    for path in deleted:
        recording.record_deletion(workspace, actor, path)
    for item in shown:
        recording.record_shown(workspace, actor, item, via="shell" if event.command else "read tool")


def _nested(event: Event) -> list[str]:
    if event.host not in _NESTED:
        return []
    from kronicle_shims.hosts.loading.folders import down_to, is_inside, project_root

    root = project_root(event.cwd)
    opened = (os.path.dirname(item.path) for item in event.shown if is_inside(item.path, root))
    folders = [folder for deepest in opened for folder in down_to(deepest, root)[1:]]
    paths = (os.path.join(folder, name) for folder in folders for name in _NESTED[event.host])
    return list(filter(os.path.isfile, paths))


def _replay(agent: Agent, command: SimpleCommand) -> str:
    output = agent.event.output
    if os.path.basename(command.argv[0]) != "kronicle" or command.argv[1:2] != ["read"]:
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
