"""Asks the real git what an alias means, since only git knows every place that one can come from."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping, Sequence

from kronicle_shims.git.run import find_real

_TIMEOUT_SECONDS = 3


def look_up(name: str, options: Sequence[str], cwd: str, env: Mapping[str, str]) -> str | None:
    """`options` are git's own, such as `-C` and `-c`. None if there is no such alias, or git cannot say."""
    git = find_real("git", env)
    # A `git-NAME` program wins over an alias of that name.
    if not git or find_real(f"git-{name}", env):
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
