"""A hook as a process. Whatever happens, it exits 0, in time, having printed one JSON object or nothing."""

from __future__ import annotations

import _thread
import os
import time

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import jsonlite
from kronicle_shims.front.payload import Payload, read_payload
from kronicle_shims.hosts.agent import hook_timeout
from kronicle_shims.hosts.events import HOSTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from kronicle_shims.hosts.events import Adapter, Event
    from kronicle_shims.hosts.respond import Answer

_LONGEST = 25.0  # Seconds. Setup has the hosts wait 30.


def main(host: str, shim_dir: str | None) -> NoReturn:
    _Process(host, shim_dir).run()


def adapter_for(host: str, payload: Payload) -> Adapter:
    """Cursor and Copilot also run the hooks in Claude's settings."""
    if host not in HOSTS:
        raise ValueError(f"`{host}` is not one of {', '.join(HOSTS)}")
    if host == "claude" and "conversation_id" in payload:
        host = "cursor"
    elif host == "claude" and ("sessionId" in payload or ("timestamp" in payload and _in_copilot(payload))):
        host = "copilot"
    adapter: Adapter = __import__(f"kronicle_shims.hosts.adapters.{host}", fromlist=["parse"])
    return adapter


def _in_copilot(payload: Payload) -> bool:
    return "transcript_path" not in payload or bool(os.environ.get("COPILOT_CLI"))


class _Process:
    def __init__(self, host: str, shim_dir: str | None) -> None:
        self.host, self.shim_dir = host, shim_dir
        self.turn = _thread.allocate_lock()  # Whoever takes it speaks. It is never given back.
        self.give_up: Callable[[], None] | None = None  # Set once there is an event to answer.

    def run(self) -> NoReturn:
        _thread.start_new_thread(self._exit_after, (self._watch,))
        self._exit_after(self._handle)

    def _exit_after(self, work: Callable[[], None]) -> NoReturn:
        try:
            work()
        except BaseException as error:
            self.turn.acquire()
            self._log_fault(error)
        finally:
            os._exit(0)

    def _watch(self) -> None:
        seconds = min(hook_timeout(), _LONGEST)
        time.sleep(seconds)
        if self.give_up:
            self.give_up()
        raise KronicleError(
            f"no answer in {seconds:g} s (KRONICLE_SHIM_TIMEOUT): the payload was not yet read."
        )

    def _handle(self) -> None:
        payload = read_payload(0)
        adapter = adapter_for(self.host, payload)
        event = adapter.parse(payload)
        if event is None:
            return
        from kronicle_shims.hosts.respond import Responder  # An event that means nothing never pays for this.

        responder = Responder(event, self.shim_dir)
        self.give_up = lambda: self._finish(adapter, event, responder.out_of_time())
        self._finish(adapter, event, responder.respond())

    def _finish(self, adapter: Adapter, event: Event, answer: Answer) -> NoReturn:
        self.turn.acquire()
        try:
            if answer.refusal:
                _print(adapter.deny(answer.refusal))
            elif answer.context and event.can_inform:
                _print(adapter.inform(event, answer.context))
            elif event.host == "cursor":  # It expects JSON from every hook.
                _print({})
            if answer.fault:
                self._log_fault(answer.fault)
        finally:
            os._exit(0)

    def _log_fault(self, error: BaseException) -> None:
        from kronicle_shims.hosts.faults import log_fault

        log_fault(self.host, self.shim_dir, error)


def _print(answer: dict[str, object]) -> None:
    print(jsonlite.dumps(answer), flush=True)
