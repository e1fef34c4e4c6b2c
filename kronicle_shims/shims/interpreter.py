"""Which shell runs the sh scripts. dash drops variables with names such as `TF_VAR_a-b`; bash keeps them."""

import functools
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

from kronicle_shims.shims.layout import is_ours

_USUAL_PLACES = ("/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash")


@dataclass(frozen=True)
class Interpreter:
    command: str
    bash_version: tuple[int, ...] = ()


@functools.cache
def choose() -> Interpreter:
    """bash gets -p, so that BASH_ENV, SHELLOPTS and exported functions cannot steer it."""
    if sys.platform == "win32":
        return Interpreter("/bin/bash -p", (4, 4))  # Git Bash.
    for path in (*_USUAL_PLACES, shutil.which("bash") or ""):
        fits_first_line = os.path.isabs(path) and path.split() == [path] and len(path) < 120
        if fits_first_line and not is_ours(path) and (version := _bash_version(path)):
            return Interpreter(f"{path} -p", version)
    return Interpreter("/bin/sh")


def _bash_version(path: str) -> tuple[int, ...]:
    ask = [path, "-p", "-c", 'echo "${BASH_VERSINFO[0]} ${BASH_VERSINFO[1]}"']
    try:
        answer = subprocess.run(ask, stdin=subprocess.DEVNULL, capture_output=True, env={}, timeout=30)
        return tuple(int(number) for number in answer.stdout.split())
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return ()
