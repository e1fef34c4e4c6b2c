"""The rest of a hook's process. Whatever happens, it exits 0, in time, having printed one JSON object or nothing."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front.hook import Agent, HookProcess
from kronicle_shims.front.payload import Envelope
from kronicle_shims.front.request import HOST, Request
from kronicle_shims.front.settings import Settings
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.hosts import registry
from kronicle_shims.hosts.respond import Answer, Responder
from kronicle_shims.ledger import decisions
from kronicle_shims.secrets.masking import mask
from kronicle_shims.text.display import escape_controls

_LAST_CHANCE = 0.05  # Seconds. If the time went on starting up, a check must still begin, to be cut short.


def finish(process: HookProcess, responder_type: type[Responder]) -> NoReturn:
    turn = threading.Lock()  # Whoever takes it speaks. It is never given back.
    event, responder = process.envelope, None

    def exit_after(work: Callable[[], Answer]) -> NoReturn:
        try:
            try:
                answer = work()
            except Exception as error:
                answer = Answer(fault=error)
            turn.acquire()
            if event:
                print(_worded(event, answer), end="", flush=True)
            if answer.fault:
                _log_fault(process.host, process.shim_dir, answer.fault)
        finally:
            os._exit(0)

    def respond() -> Answer:
        nonlocal responder
        if event is None:
            raise process.fault or late(": the payload was not yet read.")
        responder = responder_type(Agent(event, process.shim_dir), process.timeout)
        return responder.respond()

    def give_up() -> Answer:
        time.sleep(max(process.deadline - time.monotonic(), _LAST_CHANCE))
        error = late(". See `kronicle doctor`.")
        return responder.out_of_time(error) if responder else Answer(fault=error)

    def late(why: str) -> KronicleError:
        return KronicleError(f"no answer in {process.timeout:g} s (KRONICLE_SHIM_TIMEOUT){why}")

    threading.Thread(target=exit_after, args=(give_up,)).start()
    exit_after(respond)


def _worded(event: Envelope, answer: Answer) -> str:
    said = dict(answer.fields)
    if answer.refusal:
        said |= registry.payloads(event.host).deny(answer.refusal)
    elif answer.context and event.can_inform:
        said |= registry.payloads(event.host).inform(event.name, answer.context)
    return json.dumps(said, separators=(",", ":")) + "\n" if said else event.nothing


def _log_fault(host: str, shim_dir: str | None, error: BaseException) -> None:
    """On stderr, and in `kronicle shim log`. The payload is never logged."""
    cause = str(error) if isinstance(error, KronicleError) else f"{type(error).__name__}: {error}"
    line = escape_controls(mask(f"hook {host} failed: {cause}"))[:500].replace("\n", " ")
    print(f"kronicle: {line}", file=sys.stderr, flush=True)
    request = Request([], HOST, None if shim_dir else Settings())
    request.shim_dir = shim_dir or ""
    entry = decisions.Decision(
        id=os.urandom(5).hex(),
        at=times.iso(times.now()),
        layer=HOST,
        command=line,
        decision=Outcome.ALLOW,
        reason=Reason.NOT_CHECKED,
    )
    decisions.record(request.store_folder(), entry)
