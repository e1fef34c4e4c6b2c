"""A clearance: what the last full decision about one actor in one project found, and all that it looked at.

It holds for as long as each of those inputs looks the same. So it is a cache of the decision, and has none of
its rules. `gate/clearance.py` writes it, and `store/stamp.py` keeps up the part that stands for the store.
"""

from __future__ import annotations

import os
import stat
import time

from kronicle_shims import __version__, files, times
from kronicle_shims.front import jsonlite
from kronicle_shims.front.locations import COMMITS, DATABASE, REDACTION_KEY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from hashlib import blake2b
    from typing import Any
else:
    try:
        from _blake2 import blake2b  # `hashlib` loads OpenSSL, which costs more than the rest of a check.
    except ImportError:
        from hashlib import blake2b

FOLDER, STAMP = "clearances", "stamp"
CHANGING = "changing"  # In the stamp, in place of the store's state, while a writer is changing that.
_PATIENCE = 100  # Looks at a store that is changing, a millisecond apart.


def holding(data_dir: str, actor: str, folder: str, git_dir: str = "") -> dict[str, Any] | None:
    """The actor's clearance for the project that `folder` is in, if it still holds."""
    try:
        key = key_of(data_dir)
        sealed, _, body = files.read(path_for(data_dir, actor, folder, git_dir)).partition(b"\n")
    except OSError:
        return None
    if sealed.decode("latin-1") != digest(body, key):
        return None
    found: dict[str, Any] = jsonlite.loads(body.decode())
    if found["version"] != __version__ or not found["from"] <= times.now() < found["until"]:
        return None
    # The store comes first: a writer marks an actor's reads as changed before it stamps the store.
    if not _store_stands(data_dir, found["epoch"]):
        return None
    for kind, seen in found["inputs"].items():
        for name, value in seen.items():
            if (_bytes(name, key) if kind == "bytes" else LOOKS[kind](name)) != value:
                return None
    return found


def path_for(data_dir: str, actor: str, folder: str, git_dir: str = "") -> str:
    """All folders below the nearest one that could be the top of a repository are in the same project."""
    top = files.real(folder)
    while not (git_dir or os.access(f"{top}/.git", os.F_OK) or os.access(f"{top}/HEAD", os.F_OK)):
        top, child = os.path.split(top)
        if not child:
            break
    return os.path.join(data_dir, FOLDER, digest(os.fsencode(f"{actor}\0{top}\0{git_dir}"), b""))


def key_of(data_dir: str) -> bytes:
    """Digests are keyed, because a file may hold a password that could be guessed."""
    return files.read(os.path.join(data_dir, REDACTION_KEY))[:64]


def digest(data: bytes, key: bytes) -> str:
    return blake2b(data, key=key, digest_size=16).hexdigest()


def read_stamp(data_dir: str) -> tuple[str, str]:
    """The epoch, which any change that could matter to everyone ends, and the store's state in it."""
    try:
        epoch, _, state = files.read(os.path.join(data_dir, FOLDER, STAMP)).decode("latin-1").partition(" ")
    except OSError:
        return "", ""
    return epoch, state.rstrip()


def store_state(data_dir: str) -> str:
    """Differs after any write to the database, by whatever program. Raises OSError."""
    path = os.path.join(data_dir, DATABASE)
    database = os.stat(path)
    state = f"{database.st_ino} {database.st_size} {database.st_mtime_ns} {database.st_ctime_ns}"
    try:
        log = os.stat(path + "-wal")
        if log.st_size:  # Any reader makes an empty one.
            state += f" {log.st_ino} {log.st_size} {log.st_mtime_ns}"
    except FileNotFoundError:
        pass
    return f"{state} {files.read(os.path.join(data_dir, COMMITS)).decode('latin-1')}".rstrip()


def failure(error: OSError) -> str:
    return f"error {error.errno}"


def _store_stands(data_dir: str, epoch: str) -> bool:
    for _ in range(_PATIENCE):
        stamp = read_stamp(data_dir)
        try:
            if stamp == (epoch, store_state(data_dir)):
                return True
        except OSError:
            return False
        if stamp[0] != epoch or (stamp[1] != CHANGING and read_stamp(data_dir) == stamp):
            return False
        time.sleep(0.001)
    return False


def _bytes(path: str, key: bytes) -> str:
    try:
        return digest(files.read(path), key)
    except OSError as error:
        return failure(error)


def _kind(path: str) -> str:
    try:
        if not os.access(path, os.F_OK):  # Most are absent, and this raises nothing.
            return ""
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    if stat.S_ISREG(status.st_mode):
        return "file" if status.st_size else "empty"
    return "folder" if stat.S_ISDIR(status.st_mode) else "other"


def _entry(path: str) -> str:
    return "there" if os.path.lexists(path) else ""


def _names(folder: str) -> str:
    try:
        return "/".join(sorted(os.listdir(folder)))
    except (OSError, ValueError):
        return ""


def _subfolders(folder: str) -> str:
    try:
        with os.scandir(folder) as entries:
            return "/".join(sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False)))
    except (OSError, ValueError):
        return ""


def _written_at(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "0"
    return str(status.st_mtime_ns // 1_000_000 if status.st_size else 0)


# Each way of looking at an input other than reading it. A decision looks through these same functions.
LOOKS: dict[str, Callable[[str], str]] = {
    "kind": _kind,
    "entry": _entry,
    "real": files.real,
    "names": _names,
    "subfolders": _subfolders,
    "written": _written_at,
    "variable": lambda name: os.environ.get(name, ""),
}
