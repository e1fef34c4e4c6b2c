"""The stamp, by which the front tells without opening the database that a clearance's store still stands.

It holds an epoch and the state of the database's files. Whatever changes those files does so within `changing`,
which carries the epoch over only for a change that concerns nobody, or only some actors. Any other change, by
an older kronicle, an accident or a writer that was killed, leaves a stamp that does not match.
"""

import os
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress

from kronicle_shims import files
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import clearance
from kronicle_shims.front.clearance import CHANGING, FOLDER, STAMP

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _try_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


_WAIT = 0.3  # Seconds. Going on without the lock costs the clearances, and nothing else.
_WIDTH = 256


def epoch(data_dir: str) -> str:
    """For a decision that is about to look at the store. It starts one if none holds. "" if it cannot."""
    with suppress(OSError):
        found, state = clearance.read_stamp(data_dir)
        if state == clearance.store_state(data_dir):
            return found
        files.make_folder(os.path.join(data_dir, FOLDER))
        with _locked(data_dir):
            found = _carried_over(data_dir)
            _write(data_dir, STAMP, f"{found} {clearance.store_state(data_dir)}")
            return found
    return ""


def reads_marker(data_dir: str, actor_id: str) -> str:
    """A file that gets other bytes whenever what the store holds about this actor changes."""
    return os.path.join(data_dir, FOLDER, _marker_name(actor_id))


@contextmanager
def changing(
    data_dir: str, actor_ids: Collection[str] | None, commits: Callable[[], int], adding: int
) -> Iterator[None]:
    """`actor_ids` are those whom the change concerns, or None for everyone. It never fails for the stamp's sake.

    `commits` counts the store's commits, of which this change is `adding` some. Any more are a stranger's.
    """
    with ExitStack() as stack:
        try:
            stack.enter_context(_locked(data_dir))
            found, expected = _carried_over(data_dir), commits() + adding
            _write(data_dir, STAMP, f"{found} {CHANGING}")
        except OSError:  # Usually there is no such folder, since nobody has had a clearance.
            found = ""
        yield
        with suppress(OSError, KronicleError):
            if found:
                for actor_id in actor_ids or ():
                    _write(data_dir, _marker_name(actor_id), _token())
                state = clearance.store_state(data_dir)
                is_carried = actor_ids is not None and commits() == expected
                _write(data_dir, STAMP, f"{found if is_carried else _token()} {state}")


def _carried_over(data_dir: str) -> str:
    found, state = clearance.read_stamp(data_dir)
    return found if state == clearance.store_state(data_dir) else _token()


def _token() -> str:
    return os.urandom(12).hex()


def _marker_name(actor_id: str) -> str:
    return "reads-" + clearance.digest(actor_id.encode(errors="replace"), b"")


def _write(data_dir: str, name: str, text: str) -> None:
    """In place, since a rename costs as much as a commit. A torn read matches nothing."""
    with open(_opened(data_dir, name), "wb") as file:
        file.write(text.ljust(_WIDTH).encode("latin-1"))


def _opened(data_dir: str, name: str) -> int:
    path = os.path.join(data_dir, FOLDER, name)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | files.BINARY, 0o600)
    files.hand_to_folder_owner(path)
    return descriptor


@contextmanager
def _locked(data_dir: str) -> Iterator[None]:
    """Raises OSError. The lock ends with its process."""
    deadline = time.monotonic() + _WAIT
    with open(_opened(data_dir, "lock"), "wb") as file:
        while True:
            try:
                _try_lock(file.fileno())
                break
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.001)
        yield
