"""The documents that a tool call showed, loaded, edited or deleted."""

import os

from kronicle_shims.front.hook import Agent
from kronicle_shims.front.mentions import Sieve
from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.front.shell.commands import SimpleCommand
from kronicle_shims.hosts.activity import Activity, LinesShown
from kronicle_shims.hosts.loading.nested import loaded_on_the_way
from kronicle_shims.hosts.record import definitions, shell_reads, tool_output
from kronicle_shims.hosts.record.documents import Documents
from kronicle_shims.hosts.record.recorder import (
    Recorder,
    of_deletion,
    of_edit,
    of_loaded,
    of_nested,
    of_printing,
)
from kronicle_shims.hosts.record.shown_lines import of_shown
from kronicle_shims.ledger.readers.unrecorded import READ, Entry
from kronicle_shims.text.blocks import is_markdown, split

_NOTICES = 1000  # Characters that a host may add to an output that it has cut itself.


def gather(recorder: Recorder, agent: Agent, activity: Activity, commands: list[SimpleCommand]) -> None:
    event, documents = agent.event, Documents(recorder.workspace.local, agent.actor, agent.event.cwd)
    opened = [item.path for item in activity.shown if item.path]
    for path in (*activity.loaded, *loaded_on_the_way(event.host, event.cwd, opened)):
        if activity.reloaded:
            recorder.add(path, of_loaded, "loaded")
        else:
            recorder.add(path, of_nested)
    start = len(recorder.entries)
    definitions.gather(recorder, agent, activity)
    for edit in activity.edited:
        if documents.has(edit.path):
            recorder.add(edit.path, of_edit, edit)
    for path in filter(documents.has, activity.deleted):
        recorder.add(path, of_deletion)
    _gather_shown(recorder, agent, documents, activity, commands)
    recorder.entries[start:] = [e for e in recorder.entries[start:] if e.what != READ or documents.qualify(e)]


def gather_before_printing(recorder: Recorder, agent: Agent) -> None:
    documents = Documents(recorder.workspace.local, agent.actor, agent.event.cwd)
    for path in filter(documents.has, agent.mentions(Sieve((), ())).named[: tool_output.MOST_NAMED]):
        recorder.add(path, of_printing)


def at_stake(agent: Agent, activity: Activity) -> list[str]:
    paths = [item.path for item in activity.shown] + [edit.path for edit in activity.edited]
    if activity.output or agent.event.command:
        paths += agent.mentions(Sieve((), ())).named
    skills = (f"the skill {name}" for name in activity.skills)
    return [*activity.loaded, *skills, *(path for path in paths if is_markdown(os.path.basename(path)))]


def _gather_shown(
    recorder: Recorder, agent: Agent, documents: Documents, activity: Activity, commands: list[SimpleCommand]
) -> None:
    event, start = agent.event, len(recorder.entries)
    via = "shell" if event.command else "read tool"
    for item in _asked_for(activity, commands):
        if documents.has(item.path):
            recorder.add(item.path, of_shown, item, via)
    if activity.output and not activity.patterns:
        is_ours = any(map(_records_itself, commands)) or event.mcp_tool.startswith("mcp:kronicle/")
        tool_output.gather(recorder, agent, documents, activity.output, via, is_ours=is_ours)
    if not event.cap or len(activity.output or "") > event.cap + _NOTICES:
        for entry in recorder.entries[start:]:
            _doubt(entry)


def _records_itself(command: SimpleCommand) -> bool:
    """Our commands quote documents, and know best what that amounts to. But a whole text may have been cut."""
    is_whole_text = command.argv[1:2] == ["read"] and "--pending" not in command.argv
    return tool_name(command.argv[0]) == "kronicle" and not is_whole_text


def _asked_for(activity: Activity, commands: list[SimpleCommand]) -> list[LinesShown]:
    """A shell line is taken at its word only where the host does not say what it printed."""
    printed = [shown for command in commands for shown in shell_reads.asked_by(command)]
    found = [*activity.shown, *shell_reads.asked_by_patterns(activity)]
    return [
        item._replace(first=max(item.first, 1))
        for item in found + (printed if activity.output is None else [])
    ]


def _doubt(entry: Entry) -> None:
    """The hook has seen more than the model may have. So the read guards, and clears nothing."""
    if entry.what == READ and entry.source:
        blocks = split(entry.source.text, entry.source.is_markdown)
        shown = range(len(blocks)) if entry.ordinals is None else entry.ordinals
        entry.ordinals, entry.unsure, entry.removed = [], [*shown, *(entry.unsure or ())], []
