"""Putting a file or a whole store in place, so that a failure leaves nothing behind and replaces nothing."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kronicle_shims import files
from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.front.locations import COMMITS, DATABASE
from kronicle_shims.store import creation


@contextmanager
def output(path: str, start: bytes, noun: str) -> Iterator[BinaryIO]:
    """A private file that appears once it is whole. It replaces only one that begins with `start`."""
    if os.path.exists(path) and not os.path.isfile(path):  # A pipe or a device must not be renamed over.
        with open(path, "wb") as stream:
            yield stream
        return
    path = os.path.realpath(path)
    with suppress(FileNotFoundError), open(path, "rb") as old:
        if old.read(len(start)) not in (b"", start):
            raise Refused(f"{path} exists and is not {noun}, so it was left alone. Name another file.")
    draft = files.beside(path)
    try:
        with open(draft, "xb", opener=private) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        files.hand_to_folder_owner(draft)
        os.replace(draft, path)
    except OSError as error:
        raise KronicleError(
            f"cannot write {path}: {error.strerror}. Check its folder, and the free space.", code="io"
        ) from None
    finally:
        with suppress(OSError):
            os.unlink(draft)


def private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


@contextmanager
def staging(data_dir: str) -> Iterator[str]:
    """A folder in which to build the store that `data_dir` lacks. `install` it before leaving."""
    _require_vacancy(data_dir)
    made = [folder for folder in (Path(data_dir), *Path(data_dir).parents) if not folder.exists()]
    files.make_folders(data_dir, 0o700)
    folder = tempfile.mkdtemp(prefix=creation.STAGING, dir=data_dir)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        for empty in made:
            with suppress(OSError):
                empty.rmdir()


def install(staged: str, data_dir: str) -> None:
    """A file that is already there stays. The database comes last, because it makes the folder a store."""
    _require_vacancy(data_dir)
    if set(os.listdir(data_dir)) <= {"shims", os.path.basename(staged)}:
        os.chmod(data_dir, 0o700)
    files.remove(os.path.join(data_dir, COMMITS))  # It counted the commits of a database that is gone.
    add_beside(staged, data_dir)
    if not _add(Path(staged, DATABASE), Path(data_dir, DATABASE)):
        raise occupied(data_dir)
    if Path(staged, COMMITS).exists():
        _add(Path(staged, COMMITS), Path(data_dir, COMMITS))


def add_beside(staged: str, data_dir: str) -> None:
    """Everything but the database and what describes it."""
    for path in sorted(Path(staged).rglob("*")):
        if not path.name.startswith((DATABASE, COMMITS)):
            _add(path, data_dir / path.relative_to(staged))


def occupied(data_dir: str) -> Refused:
    return Refused(
        f"{data_dir} already holds a store, which is never overwritten. "
        f"Name another --data-dir, or move {DATABASE}* out of it first.",
        code="store_exists",
    )


def _add(source: Path, target: Path) -> bool:
    if source.is_dir():
        target.mkdir(0o700, exist_ok=True)
    elif not creation.link_once(str(source), str(target)):
        return False
    files.hand_to_folder_owner(str(target))
    return True


def _require_vacancy(data_dir: str) -> None:
    if os.path.lexists(os.path.join(data_dir, DATABASE)):
        raise occupied(data_dir)
    creation.refuse_foreign_folder(data_dir)
    creation.refuse_orphaned_wal(data_dir)
