"""Each source's latest output: kept beside the store, and renewed when it is due."""

import math
import threading
import time
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from kronicle_shims import inputs, times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front.request import PULSE, Request
from kronicle_shims.front.settings import DEFAULT_TIMEOUT
from kronicle_shims.ledger.outputs.source import NoOutput, Output, OutputSource
from kronicle_shims.secrets.masking import redact
from kronicle_shims.store import cache
from kronicle_shims.store.workspace import Workspace

_CACHE = "output"
_RETRY_AFTER = times.MINUTE
_TO_REPORT = 0.1  # Seconds.


class Renew(Enum):
    """When commands are run. One that has no `max_age` is also run whenever its state has changed."""

    NEVER = auto()  # For a hook or a report.
    WHEN_DUE = auto()  # For a check.
    ALWAYS = auto()  # For a read.


class Latest(NamedTuple):
    """`text` is the last that the command gave, if any. `failure` says why the run begun `at` gave none."""

    text: str = ""
    failure: str = ""
    at: int = 0
    state: str = ""


def of_each(
    workspace: Workspace, sources: Sequence[OutputSource], renew: Renew, deadline: float = math.inf
) -> list[Latest]:
    """Those that must run do so side by side, for half a check's timeout and not beyond `deadline`."""
    key = workspace.key
    states = [source.state(key) for source in sources]
    found = [_kept(workspace, source) for source in sources]

    timeout = max(0, min(_timeout() / 2, deadline - time.monotonic() - _TO_REPORT))

    def run(index: int) -> None:
        started = times.now()
        try:
            found[index] = Latest(redact(sources[index].run(timeout), key), "", started, states[index])
        except Exception as error:  # Lost with its thread, it would leave the old text to pass for new.
            why = str(error) if isinstance(error, NoOutput) else f"kronicle crashed ({type(error).__name__})"
            found[index] = Latest(found[index].text, why, started, states[index])

    due = [at for at, source in enumerate(sources) if _must_run(source, found[at], states[at], renew)]
    threads = [threading.Thread(target=run, args=(at,), daemon=True) for at in due]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for at in due:
        _keep(workspace, sources[at], found[at])
    for source, latest, state in zip(sources, found, states, strict=True):
        if (until := _good_until(source, latest, state)) is not None:
            inputs.passes_until(until, source.commands)
    return found


def read(workspace: Workspace, source: OutputSource, renew: Renew) -> Output:
    """Raises NoOutput."""
    [latest] = of_each(workspace, [source], renew)
    if latest.failure or not latest.text:
        raise NoOutput(latest.failure or "its command has not run yet")
    return Output(source, latest.text)


def _timeout() -> float:
    try:
        return Request([], PULSE, None).timeout()
    except KronicleError:  # A check says what is wrong with it.
        return DEFAULT_TIMEOUT


def _must_run(source: OutputSource, latest: Latest, state: str, renew: Renew) -> bool:
    if source.max_age is None:
        may_retry = renew is not Renew.NEVER or abs(times.now() - latest.at) > _RETRY_AFTER
        return latest.state != state or (bool(latest.failure) and may_retry)
    is_due = (_good_until(source, latest, state) or 0) <= times.now()
    return renew is Renew.ALWAYS or (renew is Renew.WHEN_DUE and is_due)


def _good_until(source: OutputSource, latest: Latest, state: str) -> int | None:
    if latest.failure or latest.state != state:
        return 0
    if source.max_age is None:
        return None
    return latest.at + source.max_age if latest.at <= times.now() else 0  # A wrong clock dated it.


def _kept(workspace: Workspace, source: OutputSource) -> Latest:
    kept = cache.get(workspace.data_dir, _CACHE, source.slug, is_input=source.max_age is not None)
    return Latest(*kept or ())


def _keep(workspace: Workspace, source: OutputSource, latest: Latest) -> None:
    """Not if its state changed under it, nor over the output of a run that began later."""
    is_overtaken = latest.at < _kept(workspace, source).at <= times.now()
    if source.state(workspace.key) == latest.state and not is_overtaken:
        cache.put(workspace.data_dir, latest, _CACHE, source.slug)
