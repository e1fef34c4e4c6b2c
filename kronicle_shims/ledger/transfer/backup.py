"""One encrypted file with a whole local store: a tar archive of `data/` and `settings/`."""

import io
import os
import re
import shutil
import sqlite3
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from kronicle_shims import files
from kronicle_shims.errors import KronicleError, Refused, StoreDamaged
from kronicle_shims.front import log
from kronicle_shims.front.locations import COMMITS, DATABASE, REDACTION_KEY
from kronicle_shims.ledger import decisions, events
from kronicle_shims.ledger.events import Head
from kronicle_shims.ledger.integrity import repair_file, verify_reads, verify_store
from kronicle_shims.ledger.integrity.keys import SIGNING_KEY
from kronicle_shims.ledger.integrity.progress import Progress
from kronicle_shims.ledger.transfer import cipher, destination
from kronicle_shims.store import creation
from kronicle_shims.store.sqlite import SqliteStore
from kronicle_shims.store.workspace import Workspace, redaction_key

_DATA, _SETTINGS = "data", "settings"
# By name, because the data folder may be one that its user keeps other things in.
_KEYS = (REDACTION_KEY, SIGNING_KEY)
KEPT = (*_KEYS, "bearer-token", "tokens/*", "fleet-*.head", f"{log.FOLDER}/*")
_MEMBER = re.compile(rf"({_DATA}|{_SETTINGS})(/\w[\w.-]*){{1,2}}")


@dataclass
class Contents:
    head: Head
    files: list[str]
    settings: dict[str, bytes]

    def as_json(self) -> dict[str, object]:
        return {"head": self.head.as_json(), "files": self.files, "settings": sorted(self.settings)}


def create(
    workspace: Workspace, settings: Mapping[str, bytes], path: str, passphrase: str, progress: Progress
) -> Contents:
    """Only a store that verifies is backed up: a bad backup could replace a good one."""
    data_dir = workspace.data_dir
    workspace.finish_purge()
    with tempfile.TemporaryDirectory(prefix=creation.STAGING, dir=_roomy(data_dir)) as folder:
        _snapshot(workspace, folder)
        contents = _verified(folder, data_dir, dict(settings), progress)
        with destination.output(path, cipher.START, "a backup") as file:
            _pack(folder, contents, cipher.Encrypting(file, passphrase))
    return contents


def verify(path: str, passphrase: str, progress: Progress) -> Contents:
    with tempfile.TemporaryDirectory(prefix="kronicle-backup-") as folder:
        return _unpacked(path, passphrase, folder, progress)


def restore(path: str, passphrase: str, data_dir: str, progress: Progress) -> Contents:
    """The settings are returned, and not put in place."""
    if os.path.lexists(os.path.join(data_dir, DATABASE)):
        return _restore_into_unused(path, passphrase, data_dir, progress)
    with destination.staging(data_dir) as folder:
        contents = _unpacked(path, passphrase, folder, progress)
        for key in _other_keys(folder, data_dir):
            raise Refused(f"{key} is not the backup's, and is never overwritten. Move it away first.")
        destination.install(folder, data_dir)
        _merge_decisions(folder, data_dir)
    return contents


def _restore_into_unused(path: str, passphrase: str, data_dir: str, progress: Progress) -> Contents:
    """`shim install` makes an empty store, which holds nothing to overwrite. Its keys are set aside."""
    try:
        store = SqliteStore(data_dir, read_only=True)
    except StoreDamaged:
        raise destination.occupied(data_dir) from None
    with closing(store), tempfile.TemporaryDirectory(prefix=creation.STAGING, dir=data_dir) as folder:
        version = repair_file.data_version(store.connection)
        if not _is_unused(store):
            raise destination.occupied(data_dir)
        contents = _unpacked(path, passphrase, folder, progress)
        files.remove(os.path.join(data_dir, COMMITS))
        repair_file.swap(os.path.join(folder, DATABASE), store.path, store.connection, version)
        for key in _other_keys(folder, data_dir):
            key.rename(f"{key}.replaced")
        destination.add_beside(folder, data_dir)
        _merge_decisions(folder, data_dir)
    return contents


def _merge_decisions(folder: str, data_dir: str) -> None:
    """A day's file that was already there has kept the backup's out."""
    known = {(decision.at, decision.id) for decision in decisions.newest_first(data_dir)}
    for decision in reversed(list(decisions.newest_first(folder))):
        if (decision.at, decision.id) not in known:
            decisions.record(data_dir, decision, past=True)


def _is_unused(store: SqliteStore) -> bool:
    try:
        return not events.head(store).seq and not verify_reads.actor_ids(store)
    except StoreDamaged:
        return False


def _other_keys(folder: str, data_dir: str) -> list[Path]:
    """Those of `data_dir` that stand in the way of the ones in `folder`."""
    pairs = ((Path(folder, name), Path(data_dir, name)) for name in _KEYS)
    return [
        old for new, old in pairs if new.exists() and old.exists() and old.read_bytes() != new.read_bytes()
    ]


def _roomy(data_dir: str) -> str | None:
    """The temporary folder is often small, and is seldom as private."""
    return data_dir if os.access(data_dir, os.W_OK) else None


def _snapshot(workspace: Workspace, folder: str) -> None:
    store, database = workspace.local, os.path.join(folder, DATABASE)
    open(database, "xb", opener=destination.private).close()
    with store.reading(), closing(sqlite3.connect(database)) as copy:
        events.head(store)
        try:
            store.connection.backup(copy)
        except sqlite3.DatabaseError as error:
            raise KronicleError(
                f"cannot copy the store at {store.name}: {error}. Free some space on its disk.", code="io"
            ) from None
    for path in (path for pattern in KEPT for path in Path(workspace.data_dir).glob(pattern)):
        name = path.relative_to(workspace.data_dir)
        if path.is_file() and _MEMBER.fullmatch(f"{_DATA}/{name.as_posix()}"):
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copy(path, folder / name)


def _verified(folder: str, name: str, settings: dict[str, bytes], progress: Progress) -> Contents:
    with Workspace(folder, read_only=True) as copy:
        copy.local.name = name
        if problems := verify_store.verify_store(copy.local, progress=progress).problems():
            raise copy.local.damaged(problems[0])
        if not redaction_key(folder):
            raise copy.local.damaged(f"{REDACTION_KEY} is missing or unreadable")
        head = events.head(copy.local)
    found = [path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()]
    return Contents(head, sorted(found), settings)


def _pack(folder: str, contents: Contents, encrypting: cipher.Encrypting) -> None:
    with tarfile.open(fileobj=encrypting, mode="w|") as archive:
        for name in contents.files:
            with open(os.path.join(folder, name), "rb") as file:
                _add(archive, f"{_DATA}/{name}", file)
        for name, data in contents.settings.items():
            _add(archive, f"{_SETTINGS}/{name}", io.BytesIO(data))
    encrypting.finish()


def _add(archive: tarfile.TarFile, name: str, file: BinaryIO) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = file.seek(0, os.SEEK_END), 0o600
    file.seek(0)
    archive.addfile(member, file)


def _unpacked(path: str, passphrase: str, folder: str, progress: Progress) -> Contents:
    settings = {}
    for part, name, source in _members(path, passphrase):
        if part == _SETTINGS:
            settings[name] = source.read()
            continue
        Path(folder, name).parent.mkdir(0o700, exist_ok=True)
        with open(os.path.join(folder, name), "xb", opener=destination.private) as target:
            shutil.copyfileobj(source, target)
            target.flush()
            os.fsync(target.fileno())
    try:
        return _verified(folder, path, settings, progress)
    except StoreDamaged:
        raise _invalid(path, "the store in it does not verify") from None


def _members(path: str, passphrase: str) -> Iterator[tuple[str, str, io.BufferedReader]]:
    with open(path, "rb") as file:
        decrypting = io.BufferedReader(cipher.Decrypting(file, passphrase, path))
        try:
            with tarfile.open(fileobj=decrypting, mode="r|") as archive:
                for member in archive:
                    source = archive.extractfile(member) if member.isfile() else None
                    if not isinstance(source, io.BufferedReader) or not _MEMBER.fullmatch(member.name):
                        raise _invalid(path, "it holds a file that no store has")
                    part, _, name = member.name.partition("/")
                    yield part, name, source
        except tarfile.TarError:
            raise _invalid(path, "its archive is damaged") from None
        while decrypting.read(cipher.CHUNK):
            pass


def _invalid(path: str, cause: str) -> Refused:
    return Refused(f"cannot use {path}: {cause}. Use another backup.", code="invalid_backup")
