"""Renewing the clearance of an actor whose read the server has recorded, or its next command is checked in full."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

_PAUSE_SECONDS = 0.1  # Longer than the gaps in a burst of calls, and far shorter than a model's turn.


class Renewals:
    """They run in a thread of their own once the actor pauses, so that no answer waits for one."""

    def __init__(self, pause: float = _PAUSE_SECONDS) -> None:
        self._pause = pause
        self._waiting: dict[str, tuple[float, Callable[[], None]]] = {}  # The first is due first.
        self._changed = threading.Condition()
        self._is_stopping = False

    def ask(self, actor: str, renew: Callable[[], None]) -> None:
        """Replaces the one that was waiting for this actor."""
        with self._changed:
            was_idle = not self._waiting
            self._waiting.pop(actor, None)
            self._waiting[actor] = time.monotonic() + self._pause, renew
            if was_idle:
                self._changed.notify()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Those that are still waiting at the end run then."""
        worker = threading.Thread(target=self._work, daemon=True)
        worker.start()
        try:
            yield
        finally:
            with self._changed:
                self._is_stopping = True
                self._changed.notify()
            worker.join()

    def _work(self) -> None:
        while renew := self._next():
            with contextlib.suppress(Exception):  # The full check meets the same fault, and reports it.
                renew()

    def _next(self) -> Callable[[], None] | None:
        with self._changed:
            while self._waiting or not self._is_stopping:
                left = None
                if self._waiting:
                    actor, (due, _) = next(iter(self._waiting.items()))
                    left = due - time.monotonic()
                    if left <= 0 or self._is_stopping:
                        return self._waiting.pop(actor)[1]
                self._changed.wait(left)
        return None
