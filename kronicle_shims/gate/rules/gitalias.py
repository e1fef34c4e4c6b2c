"""Asks the real git what an alias means, since only git knows every place that one can come from."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence

from kronicle_shims.gate.settings import PRIVATE_FOLDER

_TIMEOUT_SECONDS = 3


def look_up(name: str, options: Sequence[str], cwd: str, env: Mapping[str, str]) -> str | None:
    """`options` are git's own, such as `-C` and `-c`. None if there is no such alias, or git cannot say."""
    path = [entry for entry in os.get_exec_path(env) if not _holds_shims(entry)]
    git = shutil.which("git", path=os.pathsep.join(path))
    # A `git-NAME` program wins over an alias of that name.
    if not git or shutil.which(f"git-{name}", path=os.pathsep.join(path)):
        return None
    try:
        done = subprocess.run(
            [git, *options, "config", "--null", "--get", f"alias.{name}"],
            cwd=cwd,
            # GIT_CONFIG redirects `git config` alone, not the command that we are judging.
            env={key: value for key, value in env.items() if key != "GIT_CONFIG"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout).removesuffix("\0")


def _holds_shims(folder: str) -> bool:
    return os.path.isdir(os.path.join(folder, PRIVATE_FOLDER))
