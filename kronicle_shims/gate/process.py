"""A full check as a process: its time limit, what it prints and how it exits."""

import json
import os
import threading
import time
from contextlib import suppress
from typing import NoReturn

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.check import REFUSED
from kronicle_shims.front.request import Request
from kronicle_shims.front.settings import DEFAULT_TIMEOUT
from kronicle_shims.gate import refusal
from kronicle_shims.gate.change import MOST_LISTED
from kronicle_shims.gate.check import Check
from kronicle_shims.gate.decide import Outcome, Reason, Verdict


def run(request: Request, success: int, *, as_json: bool = False) -> NoReturn:
    try:
        timeout = request.timeout()
    except KronicleError as error:
        _say(f"kronicle: {error}\n")
        timeout = DEFAULT_TIMEOUT
    _Process(Check(request, timeout), success, as_json).run()


class _Process:
    """The check runs in this thread, and a second one ends the process when its time is up."""

    def __init__(self, check: Check, success: int, as_json: bool) -> None:
        self.check, self.success, self.as_json = check, success, as_json
        self.verdict: Verdict | None = None
        self.turn = threading.Lock()  # Whoever takes it speaks. It is never given back.
        self.has_spoken = False

    def run(self) -> NoReturn:
        if self.check.time_left <= 0:
            self._watch()
        threading.Thread(target=self._watch, daemon=True).start()
        self.verdict = verdict = self.check.run()
        output = self._output(verdict, brief=False)
        self.turn.acquire()
        try:
            self._speak(*output)
            self.check.log(verdict)
            self.has_spoken = True
            self.check.keep_up(verdict)
            self.check.close()
        finally:
            self._exit(verdict)

    def _watch(self) -> NoReturn:
        time.sleep(max(0, self.check.time_left))
        late = f"no answer in {self.check.timeout:g} s (KRONICLE_SHIM_TIMEOUT). See `kronicle doctor`."
        has_turn = self.turn.acquire(blocking=False)
        verdict = self.verdict or self.check.cut_short(Reason.TIMED_OUT, late)
        try:
            if has_turn:
                self._speak(*self._output(verdict, brief=True))
                self.check.log(verdict, share=False)
            elif not self.has_spoken:
                time.sleep(0.5)
        finally:
            self._exit(verdict)

    def _output(self, verdict: Verdict, *, brief: bool) -> tuple[str, str]:
        """For stderr and stdout. The verdict stands whatever goes wrong here."""
        request = self.check.request
        colour = os.isatty(2) and not request.env.get("NO_COLOR") and request.env.get("TERM") != "dumb"
        try:
            message = refusal.text(request, self.check.pending, verdict, brief=brief, colour=colour)
            return message, self._json(verdict, brief) if self.as_json else ""
        except Exception:
            if not brief:
                return self._output(verdict, brief=True)
            what = "did NOT run the command" if verdict.decision is Outcome.DENY else "running the command"
            return f"kronicle: {what}: {verdict.reason}. See `kronicle read --pending`.\n", ""

    def _json(self, verdict: Verdict, brief: bool) -> str:
        pending = self.check.pending
        changes = pending.changes() if pending and not brief and verdict.reason is not Reason.DAMAGED else []
        report = {
            "decision": verdict.decision,
            "reason": verdict.reason,
            "actor_id": (pending.caller if pending else self.check.request.caller()).actor_id,
            "pending_count": len(changes),
            "pending": [change.as_json() for change in changes[:MOST_LISTED]],
            "freezes": [freeze.as_json() for freeze in verdict.freezes],
        }
        return json.dumps(report, separators=(",", ":")) + "\n"

    def _speak(self, message: str, report: str) -> None:
        _say(message)
        _say(report, descriptor=1)

    def _exit(self, verdict: Verdict) -> NoReturn:
        os._exit(REFUSED if verdict.decision is Outcome.DENY else self.success)


def _say(text: str, descriptor: int = 2) -> None:
    data = text.encode(errors="backslashreplace")
    with suppress(OSError):  # A closed stream changes no verdict.
        while data:
            data = data[os.write(descriptor, data) :]
