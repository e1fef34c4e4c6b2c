"""Running a source's command: past any shim, with no input, and within limits of time and size."""

import os
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from kronicle_shims.ledger.outputs.source import NoOutput
from kronicle_shims.programs import end_group, unshimmed_path
from kronicle_shims.text.decode import NotText, decode

MAX_BYTES = 1 << 20
_NESTED = "KRONICLE_IN_SOURCE"  # A command that led to a check would otherwise start itself without end.


def output_of(command: str | Sequence[str], folder: str, env: Mapping[str, str], timeout: float) -> str:
    """A string is a line for the system's shell. Raises NoOutput."""
    if _NESTED in os.environ:
        raise NoOutput("one source's command cannot start another's")
    try:
        return decode(_run(command, folder, {**env, "PATH": unshimmed_path(env), _NESTED: "1"}, timeout))
    except OSError as error:
        raise NoOutput(f"its command could not be started ({error.strerror})") from None
    except NotText:
        raise NoOutput("its command printed something other than text") from None


def _run(command: str | Sequence[str], folder: str, env: Mapping[str, str], timeout: float) -> bytes:
    import subprocess

    deadline = time.monotonic() + timeout
    # In a session of its own it has no terminal to ask on, and all that it started can be ended with it.
    process = subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=folder,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    printed: list[bytes] = []

    def collect() -> None:
        assert process.stdout
        with process.stdout as pipe:
            printed.append(pipe.read(MAX_BYTES + 1))

    try:
        reader = threading.Thread(target=collect, daemon=True)
        reader.start()
        reader.join(timeout)
        if not printed:
            raise subprocess.TimeoutExpired("", timeout)
        if len(printed[0]) > MAX_BYTES:
            raise NoOutput(f"its command printed more than the limit of {MAX_BYTES >> 20} MiB")
        if status := process.wait(deadline - time.monotonic()):
            raise NoOutput(f"its command failed with exit status {status}")
        return printed[0]
    except subprocess.TimeoutExpired:
        raise NoOutput(f"its command timed out after {timeout:.2g} s") from None
    finally:
        if process.returncode is None:
            with suppress(OSError):
                end_group(process)
                process.wait()
