"""Looks for documents in what a tool printed, whatever the tool was."""

import os
from collections.abc import Iterator
from itertools import islice

from kronicle_shims.files import read
from kronicle_shims.front.calls import DOCUMENT_ENDINGS
from kronicle_shims.front.hook import Agent
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.mentions import Mentions, fits, may_hold_any
from kronicle_shims.front.payload import unpacked
from kronicle_shims.gate import readers
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hosts.record import matching
from kronicle_shims.hosts.record.documents import OTHER_PEOPLES, Documents, is_other_peoples
from kronicle_shims.hosts.record.matching import Run, ToolOutput
from kronicle_shims.hosts.record.recorder import OnDisk, Recorder
from kronicle_shims.hosts.record.shown_lines import Match, of_runs
from kronicle_shims.ledger.readers.unrecorded import Entry
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.decode import NotText, decode, normalise

# What one call may cost. The agent is told of what lies past these.
LONGEST_OUTPUT = 100_000  # Characters. That is more than a host gives its model, unless it is told to.
MOST_NAMED, MOST_LABELLED = 200, 20  # Documents that the call names, and that its output does.
_PAST = "and each document after it: at most {} are looked for in one such output"
_MOST_SEARCHED = 2000  # Folders.


def gather(
    recorder: Recorder, agent: Agent, documents: Documents, output: str, via: str, *, is_ours: bool
) -> None:
    """If the output `is_ours`, only a file that the call names is looked for."""
    event = agent.event
    mentions = agent.mentions(documents.sieve())
    output = "\n".join([*unpacked(output), output])
    end = len(output) if len(output) <= LONGEST_OUTPUT else output.rfind("\n", 0, LONGEST_OUTPUT) + 1
    rest = output[end:]
    text = matching.plain(
        normalise(output[:end]),
        lambda line: any(
            _quotes(path, line) for path in islice(filter(documents.has, mentions.named), MOST_NAMED)
        ),
    )
    names: dict[str, list[str]] = {}  # What the output calls each file.
    left_out: dict[str, str] = {}
    for name in () if is_ours else mentions.names_in(text):
        paths = [] if is_other_peoples(name) else list(filter(documents.has, mentions.files_called(name)))
        if len({*names, *paths}) > MOST_LABELLED:
            left_out[name] = _PAST.format(MOST_LABELLED)
            text, rest = text[: text.rfind(name)], ""
            break
        for path in paths:
            names.setdefault(path, []).append(name)
    # An output that names so many files is a search's, and shows nothing of the others.
    others = [] if left_out else dict.fromkeys(_candidates(mentions, event.cwd, text))
    named = list(islice(filter(documents.has, others), MOST_NAMED + 1))
    names = {**{path: [] for path in named[:MOST_NAMED]}, **names}
    behind = [] if is_ours else _behind_on(recorder.workspace, agent)[:MOST_NAMED]
    matches = _matches(recorder, agent, text, names, behind)
    for match in matches:
        recorder.add(match.file.path, of_runs, match, via)
    if len(named) > MOST_NAMED and any(match.runs for match in matches):
        left_out[named[-1]] = _PAST.format(MOST_NAMED)
    if rest and (names or mentions.labelled(rest)):
        left_out["any document in that output"] = f"after its first {LONGEST_OUTPUT:,} characters"
    recorder.unguarded |= left_out


def _quotes(path: str, line: str) -> bool:
    try:
        return line in decode(read(path))
    except (OSError, NotText):
        return False


def _matches(
    recorder: Recorder, agent: Agent, text: str, names: dict[str, list[str]], behind: list[str]
) -> list[Match]:
    """For the files in `names`, and for those that the actor is behind on."""
    files: dict[str, OnDisk] = {}

    def load(workspace: Workspace, _actor: str, path: str) -> list[Entry]:
        files[path] = OnDisk(workspace, path)
        return []

    for path in names:
        recorder.add(path, load)
    for path in behind:  # Nothing says that these were opened, so nothing is said if they cannot be.
        Recorder(recorder.workspace, recorder.actor).add(path, load)
    if not files:
        return []
    output = ToolOutput(text, {name for called in names.values() for name in called})
    runs = {path: output.runs(file.lines, file.misread, names.get(path, ())) for path, file in files.items()}
    found = []
    for path, kept in matching.best(runs).items():
        file, called = files[path], names.get(path, [])
        removed = [line for name in called for line in output.removed.get(name, ())]
        if _was_opened(file, kept, None if path in names else agent.event.command):
            found.append(Match(file, kept, text, called, removed))
        elif path in names and (path in behind or agent.may_have_changed(path)):
            found.append(Match(file, [], text, called, removed))  # It may be there as it was before.
    return found


def _was_opened(file: OnDisk, runs: list[Run], typed: str | None) -> bool:
    """For a file that nothing names, `typed` is the agent's own line, of which an echo does not count."""
    evident = [run for run in runs if matching.is_evidence(run, file.lines)]
    if typed is not None:
        return any(file.lines[number - 1].strip() not in typed for run in evident for number in run.lines)
    size = sum(1 for line in file.lines if line.strip())
    return bool(evident) or any(len(run.lines) == size for run in runs)


def _behind_on(workspace: Workspace, agent: Agent) -> list[str]:
    with workspace.local.reading():
        [own] = readers.of(workspace.local, Caller([agent.actor]))
    scope = Scope(agent.event.cwd)
    probes = (readers.probe(own, item, scope, workspace.key) for item in own.relied if item.read.path)
    return list(dict.fromkeys(probe.path for probe in probes if not (probe.unchanged or probe.problem)))


def _candidates(mentions: Mentions, cwd: str, output: str) -> Iterator[str]:
    """Not every host says which folder a line ran in, so with none named the search starts from the session's."""
    tops = mentions.folders or [cwd]
    yield from mentions.named
    yield from _searched(tops, mentions.to_search)
    if mentions.may_show_unnamed():
        everything = _searched(tops, [f"*{ending}" for ending in DOCUMENT_ENDINGS])
        yield from (path for path in everything if may_hold_any(output, [path]))


def _searched(tops: list[str], patterns: list[str]) -> Iterator[str]:
    wanted = [name.rpartition("**/")[2].removeprefix("./").split("/") for name in patterns]
    for top in tops if wanted else ():
        for folder, subfolders, names in islice(os.walk(top), _MOST_SEARCHED):
            subfolders[:] = sorted(set(subfolders).difference(OTHER_PEOPLES, ["worktrees"]))
            for name in sorted(names):
                parts = [*folder.split(os.sep), name]
                if any(all(map(fits, reversed(parts), reversed(pattern))) for pattern in wanted):
                    yield os.path.join(folder, name)
