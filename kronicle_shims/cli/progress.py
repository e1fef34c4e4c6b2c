"""A progress bar on stderr, for work that turns out to be long, at a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import rich.console
import rich.progress

from kronicle_shims.ledger.integrity.progress import Progress, silent

_FIRST_AFTER = 0.3
_EVERY = 0.1


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    console = rich.console.Console(stderr=True)
    bar = rich.progress.Progress(console=console, transient=True, redirect_stdout=False)
    task, due = bar.add_task(label, total=None), time.monotonic() + _FIRST_AFTER

    def show(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _EVERY
            bar.update(task, completed=done, total=total or None)
            bar.start()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
