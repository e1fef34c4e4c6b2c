"""Workspaces that stay open between calls. Each serves one call at a time."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from kronicle_shims.errors import KronicleError, StoreBusy, StoreDamaged, StoreMissing, StoreReadOnly
from kronicle_shims.front.locations import DATABASE
from kronicle_shims.store.workspace import Workspace

# An idle server lets go of its files, so that an operator can move or restore them, and of the fleet's server.
_IDLE_SECONDS = 10.0


@dataclass
class _Held:
    workspace: Workspace
    stamp: tuple[int, ...]
    used_at: float = 0.0


class Pool:
    def __init__(self, open_workspace: Callable[[bool], Workspace]) -> None:
        """`open_workspace` is told whether it may create a first store."""
        self._open = open_workspace
        self._idle: list[_Held] = []
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def lend(self, *, create: bool) -> Iterator[Workspace]:
        held, is_sound = self._take(create), False
        try:
            yield held.workspace
            is_sound = True
        except KronicleError as error:
            is_sound = not isinstance(error, StoreBusy | StoreDamaged | StoreMissing | StoreReadOnly)
            raise
        finally:
            if is_sound and held.workspace.local.is_writable:
                held.used_at = time.monotonic()
                with self._lock:
                    self._idle.append(held)
            else:
                held.workspace.close()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        stopped = threading.Event()

        def sweep() -> None:
            while not stopped.wait(_IDLE_SECONDS / 2):
                self._close(lambda held: held.used_at < time.monotonic() - _IDLE_SECONDS)

        threading.Thread(target=sweep, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            self._close(lambda held: True)

    def _take(self, create: bool) -> _Held:
        self._close(lambda held: held.stamp != _stamp(held.workspace))
        with self._lock:
            if self._idle:
                return self._idle.pop()
        workspace = self._open(create)
        return _Held(workspace, _stamp(workspace))

    def _close(self, is_spent: Callable[[_Held], bool]) -> None:
        with self._lock:
            for held in list(filter(is_spent, self._idle)):
                self._idle.remove(held)
                held.workspace.close()


def _stamp(workspace: Workspace) -> tuple[int, ...]:
    """Differs once the database has been replaced. Commits go to the -wal file, and seldom change it."""
    try:
        status = os.stat(os.path.join(workspace.data_dir, DATABASE))
    except OSError:
        return ()
    return (status.st_dev, status.st_ino, status.st_ctime_ns)
