"""Writes what a hook saw into the store. What the store cannot take now is set aside in files, for later."""

import os
import time
from typing import Any

from kronicle_shims import inputs
from kronicle_shims.errors import KronicleError, StoreBusy, StoreDamaged, StoreReadOnly
from kronicle_shims.files import make_folders, remove, write_atomic
from kronicle_shims.front import jsonlite
from kronicle_shims.ledger import documents, tracked_files
from kronicle_shims.ledger.file_text import Source
from kronicle_shims.ledger.readers import actors, reads, record_read, sessions, unguarded_notice
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

READ, CHAIN, DELETION, LAUNCH, WAKE = "read", "chain", "deletion", "launch", "wake"
EDIT = "edit"
UNRECORDED = "unrecorded"
_MOMENT = 0.2  # Seconds. No writer may hold up a check.
_LATE = ", recorded late"
_SOURCE_FIELDS = ("fingerprint", "is_markdown", "path", "real_path", "text")  # In the order stored.
_LATER_FIELDS = ("advisory", "unsure", "removed", "owes_all")  # Release 0.1.0 did not write these.


class Entry:
    """One thing to write. It holds all that is needed, since the file may have changed by then."""

    def __init__(self, what: str, path: str = "", source: Source | None = None, via: str = "") -> None:
        self.what, self.path, self.source, self.via = what, path, source, via
        self.actor = self.parent = ""
        self.at = time.time_ns() // 1000
        self.ordinals: list[int] | None = None
        self.edited_from: str | None = None
        self.kind = ""
        self.everywhere: bool | None = None
        self.expects = ""  # For a launch, whose `path` is its folder.
        self.advisory = False
        # For pieces of an output, as in `record_read.Glimpse`. Otherwise `unsure` is None.
        self.unsure: list[int] | None = None
        self.removed: list[str] = []
        self.owes_all = False


def write(workspace: Workspace, entries: list[Entry], wait: float) -> dict[str, str]:
    """Records all that was set aside, then `entries`. Returns why, for each path that the ledger turned down.

    Raises KronicleError, with nothing written, if the store cannot be written.
    """
    store, refused = workspace.local, dict[str, str]()
    with store.writing(wait):
        aside = {path: found for path, found in load(workspace.data_dir).items() if found}
        late = [entry for found in aside.values() for entry in found]
        for run in _runs(late):
            refused |= _apply(workspace, run, is_late=True)
        for run in _runs(entries):
            refused |= _apply(workspace, run, is_late=False)
    try:
        for path in aside:
            remove(path)
    except OSError:  # Recording one twice can only make a change pending again.
        pass
    return refused


def take_in(workspace: Workspace) -> str:
    """Records the reads that were set aside. Returns why not, if some are left."""
    data_dir = workspace.data_dir
    try:
        if not _files(data_dir):
            return ""
        if workspace.local.in_transaction:  # Their files must not go before the commit.
            return "another write is under way."
        owners = {entry.path: entry.actor for found in load(data_dir).values() for entry in found}
        for path, why in write(workspace, [], _MOMENT).items():
            unguarded_notice.postpone(data_dir, owners.get(path, ""), unguarded_notice.unguarded({path: why}))
        return "they cannot be removed or read." if _files(data_dir) else ""
    except (KronicleError, OSError) as error:
        return str(error)


def set_aside(data_dir: str, entries: list[Entry]) -> None:
    """Raises OSError."""
    folder = os.path.join(data_dir, UNRECORDED)
    make_folders(folder, 0o700)
    rows = [
        {**vars(entry), "source": entry.source and [getattr(entry.source, n) for n in _SOURCE_FIELDS]}
        for entry in entries
    ]
    name = f"{entries[0].at:020}-{os.urandom(4).hex()}.json"
    write_atomic(os.path.join(folder, name), jsonlite.dumps(rows).encode())


def load(data_dir: str) -> dict[str, list[Entry]]:
    """By file, oldest first. One that cannot be understood has no entries."""
    found: dict[str, list[Entry]] = {}
    # Another process removes them oldest first, so this order never finds an entry without its successors.
    for path in reversed(_files(data_dir)):
        try:
            with open(path, "rb") as file:
                found[path] = [_entry(row) for row in jsonlite.loads(file.read().decode())]
        except FileNotFoundError:
            break
        except (OSError, ValueError, TypeError, KeyError):
            found[path] = []
    return dict(reversed(found.items()))


def _files(data_dir: str) -> list[str]:
    """Oldest first. Raises OSError for a folder that cannot be listed."""
    folder = os.path.join(data_dir, UNRECORDED)
    names = inputs.names_in(folder) or (os.listdir(folder) if os.path.isdir(folder) else [])
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(".json")]


def _entry(row: dict[str, Any]) -> Entry:
    entry = Entry("")
    vars(entry).update({name: row[name] for name in vars(entry) if name in row or name not in _LATER_FIELDS})
    if row["source"]:
        entry.source = Source.__new__(Source)
        for name, value in zip(_SOURCE_FIELDS, row["source"], strict=True):
            setattr(entry.source, name, value)
    return entry


def _is_the_stores(error: Exception) -> bool:
    is_full = isinstance(error, KronicleError) and error.code == "io"
    return is_full or isinstance(error, StoreBusy | StoreDamaged | StoreReadOnly)


def _runs(entries: list[Entry]) -> list[list[Entry]]:
    """Like reads of different files go together, since each recording looks at all of the actor's reads."""
    runs: list[dict[str, Entry]] = []
    last = None
    for entry in entries:
        like = (entry.actor, entry.via) if entry.what == READ else None
        file = entry.source.real_path if entry.source else ""
        if like is None or like != last or file in runs[-1]:
            runs.append({})
        runs[-1][file], last = entry, like
    return [list(run.values()) for run in runs]


def _apply(workspace: Workspace, run: list[Entry], *, is_late: bool) -> dict[str, str]:
    """An entry that the ledger turns down costs no other."""
    store, refused = workspace.local, dict[str, str]()
    store.execute("SAVEPOINT run")
    try:
        _record(workspace, run, is_late)
    except Exception as error:
        if _is_the_stores(error):
            raise
        store.execute("ROLLBACK TO run")
        if len(run) == 1:
            refused[run[0].path] = f"could not be recorded ({error})"
        else:
            for entry in run:
                refused |= _apply(workspace, [entry], is_late=is_late)
    store.execute("RELEASE run")
    return refused


def _record(workspace: Workspace, run: list[Entry], is_late: bool) -> None:
    store, first = workspace.local, run[0]
    if first.what == WAKE or not actors.get(store, first.actor).active_at:
        sessions.wake(workspace, first.actor, first.parent)
    if first.what == LAUNCH:
        sessions.launched(store, first.actor, first.expects, first.path)
    elif first.what == DELETION:
        reads.change(store, first.actor, retire=_held(store, first.actor, os.path.realpath(first.path)))
    shown = [
        _chained(store, entry, entry.source)
        for entry in run
        if entry.source and not (is_late and _is_overtaken(store, entry, entry.source))
    ]
    if shown and first.what == READ:
        record_read.record(store, first.actor, shown, via=first.via + (_LATE if is_late else ""))
    if is_late:
        tracked_files.refresh(workspace, [item.document for item in shown])


def _chained(store: Store, entry: Entry, source: Source) -> record_read.Shown:
    document = tracked_files.track(
        store, source, entry.actor, kind=entry.kind, everywhere=entry.everywhere, own=entry.via == EDIT
    )
    return record_read.Shown(
        document,
        source,
        ordinals=entry.ordinals,
        edited_from=entry.edited_from,
        advisory=entry.advisory or entry.kind == "memory",
        glimpse=None
        if entry.unsure is None
        else record_read.Glimpse(entry.unsure, entry.removed, entry.owes_all),
    )


def _is_overtaken(store: Store, entry: Entry, source: Source) -> bool:
    """The actor has read the whole file since, with `kronicle read`, which does not look here."""
    return any(
        read.read_id > entry.at and read.via == "read" and read.is_own and not read.view
        for read in _held(store, entry.actor, source.real_path)
    )


def _held(store: Store, actor: str, real_path: str) -> list[reads.Read]:
    document = documents.by_path(store, real_path)
    return reads.of_documents(store, actor, [document.doc_id]) if document else []
