"""Records the changes that an agent made itself, through its shell or through a sub-agent."""

import copy
import os
import shlex
from collections.abc import Iterator

from kronicle_shims.front import calls, clearance
from kronicle_shims.front.hook import Agent
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.payload import AFTER_TOOL
from kronicle_shims.front.shell.line import starting_folder
from kronicle_shims.gate import upkeep
from kronicle_shims.gate.findings import Question
from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.gate.own_changes.call import ToolCall, running
from kronicle_shims.gate.own_changes.line import ShellLine
from kronicle_shims.gate.own_changes.words import Typed
from kronicle_shims.gate.pending import find_locally
from kronicle_shims.gate.refusal import shown_path
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hosts import patches
from kronicle_shims.hosts.activity import Activity
from kronicle_shims.hosts.guard import shown_line
from kronicle_shims.hosts.record.documents import Documents
from kronicle_shims.hosts.record.recorder import OnDisk, Recorder, of_version, versions_read
from kronicle_shims.ledger import documents
from kronicle_shims.ledger.readers import actors, reads, sessions, unguarded_notice
from kronicle_shims.ledger.readers.unrecorded import DELETION, EDIT, Entry
from kronicle_shims.store.workspace import Workspace, redaction_key
from kronicle_shims.text.display import safe


def note_line(agent: Agent) -> None:
    """For a check in the midst of the line, which must know what it has written by then."""
    event = agent.event
    if calls.goes_on(event.command) and calls.changes_files(event.command):
        agent.call.line = shown_line(event, redaction_key(agent.data_dir))
        agent.call.in_powershell = event.in_powershell


def may_have_changed(agent: Agent, activity: Activity) -> bool:
    event = agent.event
    if event.kind != AFTER_TOOL or not (event.command or activity.edited):
        return False
    if activity.edited or agent.parent or calls.changes_files(event.command):
        return True
    return clearance.holding(agent.data_dir, agent.actor, event.cwd) is None


def after_call(workspace: Workspace, agent: Agent, activity: Activity, wait: float) -> None:
    event = agent.event
    moves = "".join(shlex.join(["mv", *move]) + "\n" for move in patches.moves(event))
    line = ShellLine(moves + event.command, starting_folder(agent), in_powershell=event.in_powershell)
    edited = {os.path.realpath(edit.path) for edit in activity.edited}
    texts = [text for edit in activity.edited for made in edit.replacements for text in (made.old, made.new)]
    given = event.patch or "\n".join(texts)
    call = ToolCall(agent.actor, line, set(agent.call.behind), bool(event.command), edited, given)
    _record(workspace, call, {event.cwd, *line.folders(), *map(os.path.dirname, edited)}, wait)
    _record_new_files(workspace, agent, line, wait)
    # Its formatter and its edit tool ran during their calls too. What it typed in a shell, they did not.
    for elder in _elders(workspace, agent):
        behind = {*(calls.latest(agent.data_dir, elder) or agent.call).behind, *call.behind}
        theirs = call._replace(
            actor=elder, line=ShellLine(moves, event.cwd, in_powershell=False), behind=behind
        )
        _record(workspace, theirs, {event.cwd}, wait)


def before_call(workspace: Workspace, agent: Agent, wait: float) -> None:
    """The last call may still be running, or its end went unreported. What it typed must not count as earlier."""
    if call := running(agent.data_dir, agent.actor):
        _record(workspace, call._replace(may_format=False), call.line.folders(), wait)


def pass_to_elders(workspace: Workspace, agent: Agent, entries: list[Entry]) -> list[Entry]:
    """An agent answers for its sub-agent's edits: it ordered them, and gets the report. It is told so."""
    passed = []
    for entry in entries:
        passed.append(entry)
        for elder in _elders(workspace, agent) if entry.via == EDIT or entry.what == DELETION else ():
            if theirs := _as_made_by(workspace, entry, agent.actor, elder):
                passed.append(theirs)
                name = safe(shown_path(entry.path, agent.event.cwd)).replace("\n", "\\n")
                told = f"kronicle: your sub-agent changed {name}. That counts as your own edit.\n"
                unguarded_notice.postpone(agent.data_dir, elder, told)
    return passed


def _record(workspace: Workspace, call: ToolCall, folders: set[str], wait: float) -> None:
    """Once for each checkout, since each has its own copies."""
    scopes = {tuple(scope.projects): scope for scope in map(Scope, sorted(folders))}
    for scope in scopes.values():
        question = Question(Caller([call.actor]), scope, fetch_budget=0, is_brief=True, call=call)
        upkeep.record_own(workspace, list(find_locally(workspace, question)), wait)


def _record_new_files(workspace: Workspace, agent: Agent, line: ShellLine, wait: float) -> None:
    """A document that the line spells out is guarded from then on, like one that the host's tool wrote."""
    recorder = Recorder(workspace, agent.actor, agent.parent)
    found = Documents(workspace.local, agent.actor, agent.event.cwd)
    for path in filter(found.has, line.outputs()):
        recorder.add(path, _of_spelled_out, line)
    recorder.entries = list(filter(found.qualify, recorder.entries))
    recorder.save(wait)


def _of_spelled_out(workspace: Workspace, actor: str, path: str, line: ShellLine) -> list[Entry]:
    file = OnDisk(workspace, path)
    is_new = not versions_read(workspace, actor, file)
    return (
        of_version(workspace, file, file.text, EDIT)
        if is_new and Typed(line.text).holds_whole(file.text)
        else []
    )


def _elders(workspace: Workspace, agent: Agent) -> Iterator[str]:
    met, elder = {agent.actor}, agent.parent
    while elder and elder not in met:
        yield elder
        met.add(elder)
        elder = actors.get(workspace.local, elder).note(sessions.PARENT)


def _as_made_by(workspace: Workspace, entry: Entry, author: str, elder: str) -> Entry | None:
    """The elder learns the edit alone, and only of a file that it relies on, or would be made to read."""
    store, theirs = workspace.local, copy.copy(entry)
    theirs.actor = elder
    document = documents.by_path(store, os.path.realpath(entry.path))
    if document is None:
        return (
            theirs
            if entry.source and entry.edited_from is None and is_instruction_file(entry.path, None)
            else None
        )
    if not reads.of_documents(store, elder, [document.doc_id]):
        return None
    if entry.source and entry.edited_from is None:  # It wrote the whole file, over the text that it knew.
        known = reads.of_documents(store, author, [document.doc_id])
        theirs.edited_from = documents.text_at(store, known[0].seq if known else document.seq)
    return theirs
