"""Writing down what a decision looked at, so that the front can repeat its answer while that stands."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kronicle_shims import __version__, files, inputs, times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import clearance, locations
from kronicle_shims.gate import decide, freezes, log, policy
from kronicle_shims.gate.causes import output
from kronicle_shims.gate.decide import Outcome
from kronicle_shims.gate.findings import Finding, Pending, Question
from kronicle_shims.gate.pending import find_locally
from kronicle_shims.gate.scope import Scope, relative
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.ledger.readers import unrecorded
from kronicle_shims.secrets import masking
from kronicle_shims.store import stamp
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.blocks import is_markdown

# An actor's next full decision also notes that it is still at work, so that must come now and then.
_LASTS = 10 * times.MINUTE


def renew(workspace: Workspace, question: Question) -> None:
    """For whatever has just recorded a read or passed a check. Without it the next check is only slower."""
    if question.caller.is_alone and not workspace.store_url and workspace.local.is_writable:
        with suppress(KronicleError, OSError), looking(workspace, question):
            pass


def withdraw(workspace: Workspace, question: Question) -> None:
    """After a refusal. If the change is then undone, a full check must see that, and chain it."""
    with suppress(OSError):
        files.remove(_path(workspace, question))


@contextmanager
def looking(workspace: Workspace, question: Question, *, tells: bool = False) -> Iterator[Pending]:
    """Finds what is pending in the local store for any command, and writes the clearance when the block ends.

    With `tells`, the block tells the actor of all that is pending, so there is no news until an input changes.
    """
    data_dir, actor_id = workspace.data_dir, question.caller.actor_id
    obstacle = unrecorded.take_in(workspace)
    started, found = times.now(), list[Finding]()
    # Both are taken before the store is read, so that a write in between voids the clearance.
    epoch = stamp.epoch(data_dir) if question.caller.is_alone and workspace.local.is_writable else ""
    record = inputs.Record(clearance.key_of(data_dir))
    commits_file = os.path.join(data_dir, locations.COMMITS)
    commits = _bytes_of(commits_file)
    with inputs.recording(record):
        _bytes_of(stamp.reads_marker(data_dir, actor_id))
        scope = Scope(question.scope.folder, question.scope.git_dir)  # Again, so that its inputs are noted.
        asked = question._replace(
            scope=scope, command=None, call=None, fetch_budget=0, is_brief=True, obstacle=obstacle
        )
        found.extend(find_locally(workspace, asked._replace(renew=Renew.NEVER)))
    pending = Pending(asked, found)
    if _rests_on_others(pending):
        record.note("bytes", commits_file, clearance.digest(commits, record.key))
    yield pending
    if epoch and record.is_steady:
        actor = pending.readers[0].actor
        has_no_news = tells or not (pending.stale or pending.advisory)
        fields = {
            "version": __version__,
            "from": started,
            "until": started + _LASTS,
            "epoch": epoch,
            "inputs": record.seen,
            # What a hook looks for in a tool's output, besides the files that it can tell by their names.
            "patterns": policy.patterns(pending.policies),
            "outdated": [stale.source.path for stale in pending.stale + pending.advisory if stale.source],
            # A hook has work to do for an actor that is new, or that has ended.
            "quiet": has_no_news and bool(actor.active_at) and not actor.ended,
            "behind": behind(pending),
            "names": _names(pending),
            "targets": output.for_front(data_dir, pending),
            "pass": None if workspace.store_url else _pass(pending, record, started),
        }
        with suppress(OSError):
            _save(_path(workspace, question), fields, record.key)


def behind(pending: Pending) -> list[str]:
    found = (*pending.stale, *pending.advisory, *pending.elsewhere)
    return sorted({change.digest for stale in found for change in stale.changes})


def _names(pending: Pending) -> list[str]:
    """Of the folders that hold what was read, and of the files that their endings do not give away."""
    held = (item.read for item in pending.readers[0].relied if item.read.path)
    paths = {relative(read.path, read.root) or os.path.basename(read.path) for read in held}
    folders = {f"{name}/" for path in paths for name in path.split("/")[:-1]}
    return sorted(folders | {os.path.basename(path) for path in paths if not is_markdown(path)})


def _path(workspace: Workspace, question: Question) -> str:
    scope = question.scope
    return clearance.path_for(workspace.data_dir, question.caller.actor_id, scope.folder, scope.git_dir)


def _rests_on_others(pending: Pending) -> bool:
    """Whether another actor's read could change the answer, by chaining a first document or a note's source."""
    has_notes = any(item.document.has_lineage for item in pending.readers[0].relied)
    return has_notes or not (pending.has_reads or pending.has_documents)


def _pass(pending: Pending, record: inputs.Record, started: int) -> dict[str, object] | None:
    """What the front logs in passing a command. None if a check would have anything to say."""
    verdict = decide.decide(pending, freezes.blocking(pending), Outcome.DENY)
    is_unguarded = pending.has_documents and not pending.has_reads
    remarks = pending.notices or pending.advisory or pending.elsewhere or is_unguarded
    if verdict.decision is not Outcome.ALLOW or remarks:
        return None
    return {
        "until": record.passes_until.get("", started + _LASTS),
        "until_for": {phrase: moment for phrase, moment in record.passes_until.items() if phrase},
        "fetch_seconds": pending.question.fetch_seconds,
        "triggers": "|".join(masking.triggers()),
        "logged": {"decision": verdict.decision, "reason": verdict.reason, **log.grounds(pending)},
    }


def _bytes_of(path: str) -> bytes:
    try:
        return inputs.read(path)
    except OSError:
        return b""


def _save(path: str, fields: dict[str, object], key: bytes) -> None:
    if not os.path.exists(path):
        _sweep(os.path.dirname(path))
    body = json.dumps(fields, separators=(",", ":")).encode()
    files.write_atomic(path, f"{clearance.digest(body, key)}\n".encode() + body, sync=False)


def _sweep(folder: str) -> None:
    """Oldest first, so that a marker never goes before a clearance that it has voided."""
    limit = (times.now() - times.DAY) / times.SECOND
    listed = sorted(
        (entry.stat().st_mtime, entry.path) for entry in os.scandir(folder) if len(entry.name) >= 32
    )
    for written, path in listed:
        if written < limit:
            files.remove(path)
