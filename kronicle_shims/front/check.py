"""A check's first try: classify the command, identify the caller, and see whether its clearance holds.

It can only pass a command, or leave it to `gate/check.py`.
"""

from __future__ import annotations

import _thread
import os
import time

from kronicle_shims import times
from kronicle_shims.front import action, clearance, log
from kronicle_shims.front.request import HOST, PRE_PUSH, PULSE, Request
from kronicle_shims.front.rules.table import LOCAL

try:
    import _signal as signal  # type: ignore[import-not-found]  # `signal` would import `enum`.
except ImportError:
    import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from kronicle_shims.front.rules.classify import Aliases

    Masked = Callable[[list[str]], str]  # A command as one line, without its secrets.

# A script takes any other status for a broken check, so that an interpreter which merely exits 0 passes nothing.
SCRIPT_RUN, REFUSED = 76, 77
_CHOICES = {"--mode": ("deny", "warn"), "--on-timeout": ("allow", "deny"), "--on-error": ("allow", "deny")}
_VALUED = ("--actor", "--cwd", "--data-dir", "--store", "--dir", *_CHOICES)
_LONGEST_TRY = 1.0  # Seconds. A disk that hangs must not keep the full check from reporting its time-out.


def run(
    request: Request,
    success: int,
    aliases: Aliases,
    masked: Masked,
    in_full: Callable[[Request, int], NoReturn],
) -> NoReturn:
    """Exits with `success`, or else hands the process over to `in_full`."""
    # Die of the signal, so that the script sees an interruption rather than a crash.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    turn = _thread.allocate_lock()  # Whoever takes it goes on. It is never given back.

    def take_over(seconds: float) -> None:
        time.sleep(seconds)
        turn.acquire()
        try:
            in_full(request, success)
        finally:
            os._exit(2)

    try:
        timeout = request.timeout()
        _thread.start_new_thread(take_over, (min(timeout, _LONGEST_TRY),))
        entry = passing(request, aliases, masked)
        entry = entry if time.monotonic() < request.started + timeout else None
    except Exception:  # The full check meets it again, and knows what to say.
        entry = None
    turn.acquire()
    if entry is None:
        in_full(request, success)
    record(request, entry)
    os._exit(success)


def passing(request: Request, aliases: Aliases, masked: Masked) -> dict[str, Any] | None:
    """What to log for a command that may run: nothing, for a local one. None for "don't know"."""
    target, git_dir = request.folder(), ""
    if request.argv:
        kind = action.judge(
            request.argv, target, request.env, request.settings, aliases, named=request.layer != HOST
        )
        if kind.label == LOCAL and request.layer != PRE_PUSH:
            return {}
        target, git_dir = kind.target, kind.git_dir
    caller = request.caller()
    if request.store_url() or request.settings.pending_actors or not caller.is_alone:
        return None
    held = clearance.holding(request.store_folder(), caller.actor_id, target, git_dir)
    granted = held and held["pass"]
    if (
        not granted
        or granted["until"] <= times.now()
        or granted["fetch_seconds"] != request.settings.fetch_seconds
    ):
        return None
    for phrase, moment in granted.get("until_for", {}).items():
        if moment <= times.now() and (not request.argv or action.is_named(phrase, request.argv, kind)):
            return None
    shown = masked if log.may_hold_secret(request.argv, granted["triggers"].split("|")) else log.as_line
    return {**granted["logged"], "target": target, "command": shown(request.argv)}


def record(request: Request, entry: dict[str, Any]) -> None:
    """Best effort, as a sandbox may not write."""
    try:
        if entry:
            log.append(request.store_folder(), {**log.circumstances(request, entry["command"]), **entry})
    except OSError:
        pass


def plain_pulse(words: list[str]) -> tuple[dict[str, str], list[str]] | None:
    """The flags and the command of `kronicle pulse`. None for help, or a mistake, which click explains."""
    flags: dict[str, str] = {}
    rest = list(words)
    while rest and rest[0].startswith("-") and (word := rest.pop(0)) != "--":
        name, equals, value = word.partition("=")
        if name in _VALUED and (equals or rest):
            flags[name] = value if equals else rest.pop(0)
        elif word in ("--json", "--all-readers"):
            flags[word] = "yes"
        else:
            return None
    is_valid = all(flags[name] in _CHOICES[name] for name in _CHOICES if name in flags)
    return (flags, rest) if is_valid and os.path.isdir(flags.get("--cwd", os.sep)) else None


def pulse_request(flags: dict[str, str], argv: list[str]) -> Request:
    request = Request(argv, PULSE, None)
    request.shim_dir = flags.get("--dir", "")
    request.actor, request.cwd = flags.get("--actor", ""), flags.get("--cwd", "")
    request.data_dir, request.store = flags.get("--data-dir", ""), flags.get("--store", "")
    chosen = request.settings
    chosen.mode = flags.get("--mode", chosen.mode)
    chosen.on_timeout = flags.get("--on-timeout", chosen.on_timeout)
    chosen.on_error = flags.get("--on-error", chosen.on_error)
    chosen.all_readers = chosen.all_readers or "--all-readers" in flags
    request.caller(), request.store_url()  # A bad flag is a usage error, not a crashed check.
    return request
