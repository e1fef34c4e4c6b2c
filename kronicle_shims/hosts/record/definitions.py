"""Records the skills, slash commands and sub-agent definitions that a host has loaded."""

import json
import re

from kronicle_shims.front.hook import Agent
from kronicle_shims.hashing import fingerprint
from kronicle_shims.hosts.activity import Activity
from kronicle_shims.hosts.loading import definitions
from kronicle_shims.hosts.loading.definitions import Definition
from kronicle_shims.hosts.loading.folders import is_inside, project_root
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.record.matching import Seen
from kronicle_shims.hosts.record.recorder import OnDisk, Recorder, of_loaded, of_seen, of_unknown_version
from kronicle_shims.ledger.file_text import Unreadable, read_bytes
from kronicle_shims.ledger.readers import actors, sessions
from kronicle_shims.ledger.readers.unrecorded import Entry
from kronicle_shims.store.workspace import Workspace

AT_LAUNCH = "definitions"  # In an actor's `expects`.
_VIA = "skill"
_PRELOADED = r"(?m)^skills:(.*(?:\n\s*- .*)*)"
_PROMPT = r"""(?ms)^prompt\s*=\s*("{3}|'{3}|"|')(.*?)(?<!\\)\1"""
_FILLED_IN = r"\{\{args\}\}|[!@]\{[^}]*\}|\\.|\n"


def at_launch(host: str, cwd: str, key: bytes) -> dict[str, str]:
    """Fingerprints, by path. A host's copy of a plugin is replaced by another folder, and never edited."""
    found = {}
    for each in definitions.of_host(host, cwd, with_copies=False):
        try:
            found[each.path] = fingerprint(read_bytes(each.path), key)
        except Unreadable:  # That is said if it is ever loaded.
            continue
    return found


def gather(recorder: Recorder, agent: Agent, activity: Activity) -> None:
    if not (activity.skills or activity.agent_type or activity.expanded):
        return
    event, store = agent.event, recorder.workspace.local
    actor = actors.get(store, agent.actor)
    if agent.parent and not actor.expects:
        actor = actors.get(store, agent.parent)
    folders = dict.fromkeys((event.cwd, actor.note(sessions.LAUNCHED_IN) or event.cwd))
    known = list(dict.fromkeys(each for cwd in folders for each in definitions.of_host(event.host, cwd)))
    skills, agents = ([each for each in known if each.is_agent == wanted] for wanted in (False, True))
    loaded = definitions.called(activity.agent_type, agents) if activity.agent_type else []
    lists = (found for each in loaded for found in re.findall(_PRELOADED, read_text(each.path)))
    for name in [*activity.skills, *re.findall(r"\w[\w:-]*", " ".join(lists))]:
        loaded += (found := definitions.called(name, skills))
        if ":" in name and not found:  # Any other may be built into the host.
            recorder.unguarded[f"the skill {name}"] = "is in a plugin whose folder is not known"
    loaded += [each for each in skills if activity.expanded and _expands_to(each, activity.expanded)]
    then = json.loads(actor.expects or "{}").get(AT_LAUNCH, {})
    for path, plugin in {each.path: each.plugin for each in loaded}.items():
        start = len(recorder.entries)
        if event.facts.get("loads_definitions_afresh"):
            recorder.add(path, of_loaded, _VIA, "")
        else:
            recorder.add(path, _of_kept, then.get(path))
        # A plugin applies wherever it is used, though it may be kept in a repository of its own.
        for entry in (
            recorder.entries[start:] if plugin and not is_inside(path, project_root(event.cwd)) else ()
        ):
            entry.everywhere = True


def _of_kept(workspace: Workspace, actor: str, path: str, then: str | None) -> list[Entry]:
    """The host may have given the model the text that it found at its start, so this clears nothing."""
    file = OnDisk(workspace, path)
    if then not in (None, file.fingerprint):
        return of_unknown_version(file, _VIA)
    return of_seen(file, file, Seen(unsure=range(1, len(file.lines) + 1)), _VIA)


def _expands_to(command: Definition, prompt: str) -> bool:
    """Whether the prompt has all of the command's text, but for what the host fills in."""
    written = re.search(_PROMPT, read_text(command.path)) if command.path.endswith(".toml") else None
    pieces = list(filter(None, map(str.strip, re.split(_FILLED_IN, written[2])))) if written else []
    return bool(pieces) and all(piece in prompt for piece in pieces)
