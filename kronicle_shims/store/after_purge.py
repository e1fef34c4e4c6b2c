"""What follows a purge's commit: getting the text out of the database's free pages and the folder's other files.

The commit notes what is left to do, without the text, so that any later writer can finish it.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from typing import NamedTuple

from kronicle_shims import files
from kronicle_shims.errors import KronicleError, StoreBusy
from kronicle_shims.front import calls, clearance, jsonlite
from kronicle_shims.front.locations import DATABASE
from kronicle_shims.hashing import sha256
from kronicle_shims.store.base import WRITE_WAIT, Store

INDEXES = ("search.sqlite3", "vectors.sqlite3")
# These can hold a text in forms that no search finds, and are made again when they are needed.
DERIVED = ("cache", clearance.FOLDER, *(f"{name}*" for name in INDEXES))
LIVE = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm")
UNFINISHED = "a purge is in the ledger, but its text may still be in the data folder's files"
HOW_TO_FINISH = "The next write finishes the clean-up, as does `kronicle rebuild`."
_PLAN, _COMPACTED = "purge_plan", "purge_compacted"


class Patch(NamedTuple):
    """Bytes to write over others, so that a process that appends to the file meanwhile loses nothing.

    `parts` are offsets with their new bytes, as Latin-1. `result` is the hash of the first `size` bytes with them.
    """

    name: str
    size: int
    result: str
    parts: list[tuple[int, str]]


class Plan(NamedTuple):
    """Names are relative to the data folder."""

    copies: list[str]
    patches: list[Patch]


def note(store: Store, plan: Plan) -> None:
    """In the transaction of the purge."""
    plans = jsonlite.loads(store.meta(_PLAN) or "[]")
    store.set_meta(_PLAN, jsonlite.dumps([*plans, [plan.copies, [list(patch) for patch in plan.patches]]]))
    store.set_meta(_COMPACTED, "")


def is_due(store: Store) -> bool:
    return bool(store.meta(_PLAN))


def finish(store: Store, wait: float = WRITE_WAIT) -> None:
    """For the local store, outside any transaction. Each step can be repeated. Raises KronicleError."""
    if not (noted := store.meta(_PLAN)):
        return
    try:
        for copies, patches in jsonlite.loads(noted):
            carry_out(store.name, Plan(copies, [Patch(*patch) for patch in patches]))
        _clean_calls(store.name)
        try:
            _compact(store, noted, wait)
        finally:  # Last, since a reader that began before the purge may have been filling one.
            remove_derived(store.name)
        with store.writing(wait):
            if store.meta(_PLAN) == noted:
                store.execute("DELETE FROM meta WHERE name IN (?, ?)", (_PLAN, _COMPACTED))
    except (KronicleError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) else error
        raise KronicleError(
            f"{UNFINISHED}: {cause} {HOW_TO_FINISH}",
            code="purge_unfinished",
        ) from None


def carry_out(data_dir: str, plan: Plan) -> None:
    for name in plan.copies:
        _remove(os.path.join(data_dir, name))
    for patch in plan.patches:
        with suppress(FileNotFoundError):
            _apply(os.path.join(data_dir, patch.name), patch)


def remove_derived(data_dir: str) -> None:
    """Folders stay, since other processes may be about to write there."""
    for name in os.listdir(data_dir):
        if is_among(name, DERIVED):
            for path in files_under(os.path.join(data_dir, name)):
                files.remove(path)


def is_among(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def files_under(path: str) -> Iterator[str]:
    """Or the file itself. No link is followed."""
    if os.path.islink(path):
        return
    if os.path.isfile(path):
        yield path
    elif os.path.isdir(path):
        with suppress(FileNotFoundError):
            for name in sorted(os.listdir(path)):
                yield from files_under(os.path.join(path, name))


def _clean_calls(data_dir: str) -> None:
    """A call stays, since it names a caller. Without these, a notice is only repeated, or an edit a stranger's."""
    for call in calls.of_actors(data_dir):
        if call.line or call.told or (call.behind and not call.is_running):
            call.line, call.told, call.behind = "", [], call.behind if call.is_running else []
            calls.save(data_dir, call)


def _compact(store: Store, noted: str, wait: float) -> None:
    store.execute(f"PRAGMA busy_timeout = {int(wait * 1000)}")
    try:
        if not store.meta(_COMPACTED):
            store.execute("VACUUM")
            with store.writing(wait):
                store.set_meta(_COMPACTED, "yes" if store.meta(_PLAN) == noted else "")
        store.execute(f"PRAGMA busy_timeout = {int(wait * 1000)}")
        if store.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise StoreBusy("another process is still reading the store as it was.")
    finally:
        store.execute(f"PRAGMA busy_timeout = {int(WRITE_WAIT * 1000)}")


def _apply(path: str, patch: Patch) -> None:
    with open(path, "r+b") as file:
        data = bytearray(file.read(patch.size))
        for offset, text in patch.parts:
            data[offset : offset + len(text)] = text.encode("latin-1")
        if sha256(bytes(data)) != patch.result:  # Another file has taken its name.
            return
        for offset, text in patch.parts:
            file.seek(offset)
            file.write(text.encode("latin-1"))
        file.flush()
        os.fsync(file.fileno())


def _remove(path: str) -> None:
    for file in files_under(path):
        files.remove(file)
    for folder, _, _ in os.walk(path, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)
