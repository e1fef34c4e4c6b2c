"""Turns the lines of a file that an agent was shown into a read."""

from collections.abc import Sequence
from typing import NamedTuple

from kronicle_shims.hosts.activity import LinesShown
from kronicle_shims.hosts.record import matching
from kronicle_shims.hosts.record.matching import Run, Seen, ToolOutput
from kronicle_shims.hosts.record.recorder import OnDisk, of_seen, of_version, versions_read
from kronicle_shims.ledger import documents
from kronicle_shims.ledger.readers.unrecorded import Entry
from kronicle_shims.secrets.masking import redact
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.decode import legible, normalise


class Match(NamedTuple):
    """The `runs` of a file in an `output`, where it goes by `names`. A diff there shows `removed` lines of it."""

    file: OnDisk
    runs: list[Run]
    output: str
    names: Sequence[str] = ()
    removed: Sequence[str] = ()


def of_shown(workspace: Workspace, actor: str, path: str, shown: LinesShown, via: str) -> list[Entry]:
    """For a file that the call is known to have opened."""
    file = OnDisk(workspace, path)
    if shown.is_repeat and set(versions_read(workspace, actor, file)) - {file.source.text}:
        return []
    if shown.text is None:
        return of_seen(file, file, Seen(range(shown.first, (shown.last or len(file.lines)) + 1)), via)
    text = normalise(shown.text)
    if shown.is_the_file and legible(text) == text and not _has_cut_lines(file, text):
        return of_version(workspace, file, text, via)
    asked = [line if n >= shown.first else "" for n, line in enumerate(file.lines[: shown.last], 1)]
    runs = matching.best({path: ToolOutput(text).runs(asked, file.misread, ())})[path]
    return of_runs(workspace, actor, path, Match(file, runs, text), via)


def _has_cut_lines(file: OnDisk, text: str) -> bool:
    """It is the file's text, but for the ends of some long lines."""
    shown, whole = text.rstrip().split("\n"), file.text.rstrip().split("\n")
    return len(shown) == len(whole) and matching.are_cut(whole, shown)


def of_runs(workspace: Workspace, actor: str, path: str, match: Match, via: str) -> list[Entry]:
    """The output may be of an earlier version, as when the file changed while the rest of the line ran."""
    file, seen = match.file, matching.seen_in(match.runs)
    known = documents.by_path(workspace.local, file.source.real_path)
    chained = [documents.text_at(workspace.local, known.seq)] if known else []
    read = versions_read(workspace, actor, file)
    for text in dict.fromkeys(chained + read):
        if text != file.source.text and (runs := _of_earlier(workspace, match, text, seen)):
            if text in chained:
                return of_seen(file, OnDisk(workspace, path, text.encode()), matching.seen_in(runs), via)
            return of_seen(file, file, Seen(unsure={*seen.sure, *seen.unsure}), via)
    removed = redact("\n".join(match.removed), workspace.key).split("\n") if match.removed and read else []
    return of_seen(file, file, seen, via, removed)


def _of_earlier(workspace: Workspace, match: Match, text: str, seen: Seen) -> list[Run]:
    """The runs of an earlier version, if the output has a line that only it has, and none that it lacks."""
    then, now = text.split("\n"), match.file.source.text.split("\n")
    if not set(then).issuperset(line for number, line in enumerate(now, 1) if number in seen.sure):
        return []
    lost = set(then).difference(now)
    # The ledger's text has its secrets redacted, and that is too slow to do to every output.
    if not any(line.strip() and line.strip() in match.output for line in lost):
        return []
    output = ToolOutput(redact(match.output, workspace.key), match.names)
    runs = matching.best({"": output.runs(then, None, match.names)})[""]
    telling = (run for run in runs if matching.is_evidence(run, then) or len(runs) == 1)
    return runs if any(then[number - 1] in lost for run in telling for number in run.lines) else []
