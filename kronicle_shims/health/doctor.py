"""What `doctor` finds out. It never writes, and a check that cannot run is one more finding."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kronicle_shims import times
from kronicle_shims.errors import KronicleError, StoreMissing
from kronicle_shims.front import log, settings
from kronicle_shims.front.locations import DATABASE, REDACTION_KEY
from kronicle_shims.gate.context import Context
from kronicle_shims.health import shell
from kronicle_shims.health.damaged_store import open_to_examine
from kronicle_shims.health.finding import Finding, Severity
from kronicle_shims.health.shims import inspect
from kronicle_shims.ledger.integrity import checkpoints, keys, verify_links, verify_reads, verify_store
from kronicle_shims.ledger.integrity.progress import Progress
from kronicle_shims.ledger.integrity.repair_file import NO_WAY_BACK
from kronicle_shims.ledger.integrity.verify_store import Verification
from kronicle_shims.ledger.purge import old_versions
from kronicle_shims.ledger.transfer import backup
from kronicle_shims.memory.recall import search
from kronicle_shims.shims import relocate
from kronicle_shims.shims.sh import quote_path
from kronicle_shims.store import after_purge, creation
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace, redaction_key
from kronicle_shims.text.display import count, size

_QUICK_EVENTS = 20_000
_ACCEPT = "Restore a backup, or run `kronicle rebuild --accept-loss`."
_REBUILD = "Run `kronicle rebuild`. If it names a loss, restore a backup or add `--accept-loss`."


def examine(context: Context, *, full: bool, progress: Progress, is_bystander: bool = False) -> list[Finding]:
    return [
        *_guarded("store", lambda: _data_folder(context, full, progress, is_bystander)),
        *_guarded("shims", lambda: _shims(context.request.shim_folder(), context.cwd, is_bystander)),
        *_guarded("layout", lambda: _layout(context)),
    ]


def _guarded(check: str, run: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    try:
        yield from run()
    except KronicleError as error:
        cause, _, fix = str(error).rpartition(". ")
        fix = "Run `kronicle rebuild`, or else restore a backup." if "kronicle doctor" in fix else fix
        yield Finding(check, Severity.FAIL, f"{cause}." if cause else fix, fix)
    except OSError as error:
        yield Finding(
            check, Severity.FAIL, f"{error.filename}: {error.strerror}.", "Give this user access to it."
        )


def _data_folder(context: Context, full: bool, progress: Progress, is_bystander: bool) -> Iterator[Finding]:
    yield from _guarded("file-modes", lambda: _modes(context.data_dir))
    yield from _leftovers(context.data_dir)
    try:
        workspace, rolled_back = open_to_examine(context)
    except StoreMissing:
        if not is_bystander or context.request.data_dir or settings.load(context.request.shim_folder()):
            raise
        yield Finding("store", Severity.NOTE, "There is none yet. The first session makes it, and the shims.")
        return
    with workspace:
        yield from (
            Finding("store", Severity.FAIL, f"In {workspace.data_dir}, {lost}.", _ACCEPT)
            for lost in rolled_back
        )
        yield from _guarded("keys", lambda: _keys(workspace.data_dir))
        found = list(_guarded("store", lambda: _store(workspace.local, "", full, progress)))
        if workspace.store_url:
            found += _guarded("shared-store", lambda: _store(workspace.library, "shared-", full, progress))
        yield from found
        yield from _guarded("search-index", lambda: _search_index(workspace))
        if all(finding.status != Severity.FAIL for finding in found):  # These would only repeat the damage.
            yield from _guarded(
                "hosts", lambda: shell.findings(workspace, context, is_bystander=is_bystander)
            )


def _modes(data_dir: str) -> Iterator[Finding]:
    if sys.platform == "win32" or not os.path.exists(os.path.join(data_dir, DATABASE)):
        return
    patterns = (*backup.KEPT, "*.sqlite3*", log.FOLDER)
    paths = [Path(data_dir), *(path for pattern in patterns for path in sorted(Path(data_dir).glob(pattern)))]
    exposed = [str(path) for path in paths if _mode(path) & (stat.S_IRWXG | stat.S_IRWXO)]
    if not exposed:
        yield Finding("file-modes", Severity.OK, f"Only its owner can open {data_dir}.")
        return
    is_only_listable = exposed == [data_dir] and not _mode(paths[0]) & (stat.S_IWGRP | stat.S_IWOTH)
    fix = f"Run `chmod go-rwx {' '.join(map(quote_path, exposed))}`."
    message = f"Other users have access to {', '.join(exposed)}."
    yield Finding("file-modes", Severity.WARN if is_only_listable else Severity.FAIL, message, fix)


def _mode(path: Path) -> int:
    try:
        return path.stat().st_mode
    except FileNotFoundError:  # A -wal file comes and goes.
        return 0


def _leftovers(data_dir: str) -> Iterator[Finding]:
    for path in map(str, Path(data_dir).glob(f"{creation.STAGING}*")):
        message = f"{path} is a copy of a store, from an import, backup or rebuild that has not finished."
        yield Finding(
            "leftovers", Severity.WARN, message, f"If none is running, run `rm -r {quote_path(path)}`."
        )


def _keys(data_dir: str) -> Iterator[Finding]:
    signer = keys.existing_signer(data_dir)
    if not redaction_key(data_dir):
        yield Finding("keys", Severity.FAIL, f"{REDACTION_KEY} is missing or unreadable.", _ACCEPT)
    else:
        yield Finding(
            "keys", Severity.OK, f"The signing key is {signer.key_id if signer else 'made on first use'}."
        )


def _store(store: Store, prefix: str, full: bool, progress: Progress) -> Iterator[Finding]:
    first = 1 if full else max(1, verify_links.last_seq(store) - _QUICK_EVENTS + 1)
    with store.reading():
        result = verify_store.verify_store(store, first, progress=progress)
        read_problems = (result.reads or verify_reads.check(store)).lines()
        file_problems = (
            result.file_problems if result.replay else verify_store.file_problems(store, quick=True)
        )
    fix = _fix(store, result)
    if not store.shared:
        yield _finding("sqlite", file_problems, f"{DATABASE} passes SQLite's own check.", fix)
    yield _chain(prefix + "chain", store, result, fix)
    if result.replay:
        problems = result.replay.differences.lines()
        yield _finding(prefix + "tables", problems, "Documents and blocks match the chain.", fix)
    yield _finding(prefix + "read-digests", read_problems, "Each actor's reads add up.", fix)
    valid = sum(judged.reason == checkpoints.VALID for judged in result.checkpoints)
    fine = f"{valid} of {count(len(result.checkpoints), 'checkpoint')} checked in full."
    yield _finding(prefix + "checkpoints", list(map(str, result.failed_checkpoints)), fine, fix)
    if result.is_purge_unfinished:
        yield Finding(
            "purge", Severity.WARN, f"{after_purge.UNFINISHED.capitalize()}.", after_purge.HOW_TO_FINISH
        )
    if not (result.problems() or read_problems or file_problems):
        yield Finding(prefix + "size", Severity.OK, _size(store))


def _size(store: Store) -> str:
    freed = old_versions.would_free(store, times.iso(times.now() - 90 * times.DAY))
    amount = f"about {size(freed)}" if freed else "nothing"
    return f"The store takes {size(store.size())}. `kronicle purge --before 90d` would free {amount}."


def _fix(store: Store, result: Verification) -> str:
    """One for all of a store's findings: a rebuild mends nothing while the chain is broken."""
    mismatch = result.first_mismatch
    if mismatch and mismatch.kind != verify_links.HEAD_MISMATCH:
        return "Restore the database from a dump." if store.shared else NO_WAY_BACK
    return _REBUILD


def _chain(check: str, store: Store, result: Verification, fix: str) -> Finding:
    mismatch = result.first_mismatch
    if mismatch is None:
        rest = "" if result.from_seq == 1 else " `--full` checks the older ones, and the tables."
        return Finding(
            check, Severity.OK, f"Verified {count(result.events_checked, 'event')} in {store.name}.{rest}"
        )
    return Finding(check, Severity.FAIL, f"{mismatch}.", fix)


def _finding(check: str, problems: list[str], fine: str, fix: str) -> Finding:
    return (
        Finding(check, Severity.FAIL, f"{'; '.join(problems[:3])}.", fix)
        if problems
        else Finding(check, Severity.OK, fine)
    )


def _search_index(workspace: Workspace) -> Iterator[Finding]:
    if problem := search.index_problem(workspace):
        yield Finding("search-index", Severity.WARN, problem, "Run `kronicle recall` with any word.")
    else:
        yield Finding("search-index", Severity.OK, "It is whole, or is built on first use.")


def _layout(context: Context) -> Iterator[Finding]:
    if inside := relocate.in_store(context.request.shim_folder(), context.data_dir):
        message = (
            f"The store's folder also holds {' and '.join(inside)}. Deleting it would switch the gate off, "
            "and a sandbox that may write it can change what runs outside."
        )
        fix = "Run `kronicle shim install --move`, and then `kronicle setup` if you use it."
        yield Finding("layout", Severity.WARN, message, fix)


def _shims(shim_dir: str, cwd: str, is_bystander: bool) -> Iterator[Finding]:
    found = inspect(shim_dir, cwd, is_bystander=is_bystander)
    yield from found.problems
    if not found.problems:
        guarded = f"{count(len(found.tools), 'shim')} and {count(len(found.git_hooks), 'git hook')}"
        yield Finding("shims", Severity.OK, f"{guarded} in working order.")
