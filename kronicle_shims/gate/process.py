"""A check as a process: its arguments, its time limit, what it prints and how it exits."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`.
import _thread
import os
import time

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import jsonlite, locations, settings
from kronicle_shims.front.request import DEFAULT_TIMEOUT, PULSE, Request
from kronicle_shims.gate import check, refusal
from kronicle_shims.gate.check import Check, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# A script takes any other status for a broken check, so that an interpreter which merely exits 0 passes nothing.
SCRIPT_RUN, REFUSED = 76, 77
MOST_LISTED = 500
_CHOICES = {"--mode": ("deny", "warn"), "--on-timeout": ("allow", "deny"), "--on-error": ("allow", "deny")}
_VALUED = ("--actor", "--cwd", "--data-dir", "--store", "--dir", *_CHOICES)


def check_for_script(shim_dir: str, layer: str, argv: list[str]) -> NoReturn:
    try:
        installed = settings.load(shim_dir)
    except KronicleError as error:
        _say(f"kronicle: {error}\n")
        installed = None
    if installed is None:
        os._exit(2)
    locations.adopt_user_folders(installed.user_folders)
    _Process(Request(argv, layer, installed), SCRIPT_RUN).run()


def pulse_if_plain(words: list[str]) -> None:
    """Runs `kronicle pulse` without click. It returns for help, or a mistake, which click explains."""
    flags: dict[str, str] = {}
    rest = list(words)
    while rest and rest[0].startswith("-") and (word := rest.pop(0)) != "--":
        name, equals, value = word.partition("=")
        if name in _VALUED and (equals or rest):
            flags[name] = value if equals else rest.pop(0)
        elif word in ("--json", "--all-readers"):
            flags[word] = "yes"
        else:
            return
    is_valid = all(flags[name] in _CHOICES[name] for name in _CHOICES if name in flags)
    if is_valid and os.path.isdir(flags.get("--cwd", os.sep)):
        try:
            run_pulse(flags, rest)
        except KronicleError:
            return


def run_pulse(flags: dict[str, str], argv: list[str]) -> NoReturn:
    request = Request(argv, PULSE, settings.load(locations.shim_dir(flags.get("--dir"))))
    request.actor, request.cwd = flags.get("--actor", ""), flags.get("--cwd", "")
    request.data_dir, request.store = flags.get("--data-dir", ""), flags.get("--store", "")
    if "--dir" in flags:
        request.data_dir = locations.data_dir(request.data_dir, request.settings.data_dir)
    chosen = request.settings
    chosen.mode = flags.get("--mode", chosen.mode)
    chosen.on_timeout = flags.get("--on-timeout", chosen.on_timeout)
    chosen.on_error = flags.get("--on-error", chosen.on_error)
    chosen.all_readers = chosen.all_readers or "--all-readers" in flags
    request.caller(), request.store_url()  # A bad flag is a usage error, not a crashed check.
    _Process(request, 0, as_json="--json" in flags).run()


class _Process:
    """The check runs in the main thread, and a second one ends the process when its time is up."""

    def __init__(self, request: Request, success: int, *, as_json: bool = False) -> None:
        self.success, self.as_json = success, as_json
        try:
            timeout = request.timeout()
        except KronicleError as error:
            _say(f"kronicle: {error}\n")
            timeout = DEFAULT_TIMEOUT
        self.check = Check(request, timeout)
        self.check.started -= time.process_time()  # The interpreter's start is part of the wait.
        self.verdict: Verdict | None = None
        self.turn = _thread.allocate_lock()  # Whoever takes it speaks. It is never given back.
        self.has_spoken = False

    def run(self) -> NoReturn:
        # Die of the signal, so that the script sees an interruption rather than a crash.
        if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
            _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
        if self._time_left() <= 0:
            self._watch()
        _thread.start_new_thread(self._watch, ())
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
        time.sleep(max(0, self._time_left()))
        late = f"no answer in {self.check.timeout:g} s (KRONICLE_SHIM_TIMEOUT). See `kronicle doctor`."
        has_turn = self.turn.acquire(blocking=False)
        verdict = self.verdict or self.check.cut_short(check.TIMED_OUT, late)
        try:
            if has_turn:
                self._speak(*self._output(verdict, brief=True))
                self.check.log(verdict, share=False)
            elif not self.has_spoken:
                time.sleep(0.5)
        finally:
            self._exit(verdict)

    def _time_left(self) -> float:
        return self.check.started + self.check.timeout - time.monotonic()

    def _output(self, verdict: Verdict, *, brief: bool) -> tuple[str, str]:
        """For stderr and stdout. The verdict stands whatever goes wrong here."""
        env = self.check.request.env
        colour = os.isatty(2) and not env.get("NO_COLOR") and env.get("TERM") != "dumb"
        try:
            message = refusal.text(self.check, verdict, brief=brief, colour=colour)
            return message, self._json(verdict, brief) if self.as_json else ""
        except Exception:
            if not brief:
                return self._output(verdict, brief=True)
            what = "did NOT run the command" if verdict.decision == check.DENY else "running the command"
            return f"kronicle: {what}: {verdict.reason}. See `kronicle read --pending`.\n", ""

    def _json(self, verdict: Verdict, brief: bool) -> str:
        pending = self.check.pending
        changes = pending.changes() if pending and not brief and verdict.reason != check.DAMAGED else []
        report = {
            "decision": verdict.decision,
            "reason": verdict.reason,
            "actor_id": (pending.caller if pending else self.check.request.caller()).actor_id,
            "pending_count": len(changes),
            "pending": [change.as_json() for change in changes[:MOST_LISTED]],
            "freezes": [freeze.as_json() for freeze in verdict.freezes],
        }
        return jsonlite.dumps(report) + "\n"

    def _speak(self, message: str, report: str) -> None:
        _say(message)
        _say(report, descriptor=1)

    def _exit(self, verdict: Verdict) -> NoReturn:
        os._exit(REFUSED if verdict.decision == check.DENY else self.success)


def _say(text: str, descriptor: int = 2) -> None:
    data = text.encode(errors="backslashreplace")
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    except OSError:  # A closed stream changes no verdict.
        pass
