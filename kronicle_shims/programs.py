"""Finding a program past the shims, and ending one. Most checks do neither, so imports come late."""

import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen


def unshimmed(program: str, env: Mapping[str, str]) -> str | None:
    """The first program of this name on PATH that is not in a folder of shims."""
    import shutil

    return shutil.which(program, path=unshimmed_path(env))


def unshimmed_path(env: Mapping[str, str]) -> str:
    entries = os.get_exec_path(env)
    return os.pathsep.join(entry for entry in entries if not os.path.isdir(os.path.join(entry, ".kronicle")))


def end_group(process: "Popen[bytes]") -> None:
    """Ends a child that has a session of its own, and all that it started."""
    import signal

    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
