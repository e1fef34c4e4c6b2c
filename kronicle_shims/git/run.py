"""Running the real git: past any shim, with no prompt, and within a time limit.

Most checks and hooks start no process, and `subprocess` and `shutil` would add a tenth to their cost.
So this module imports them only when it runs something.
"""

import os
from collections.abc import Mapping

from kronicle_shims.errors import KronicleError
from kronicle_shims.programs import end_group, unshimmed

# A hook inherits these, and they would point git at another repository.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class GitFailed(KronicleError):
    code = "git_failed"


def git(folder: str, *words: str, stdin: bytes = b"", timeout: float = 60) -> str:
    return git_bytes(folder, *words, stdin=stdin, timeout=timeout).decode(errors="replace").removesuffix("\n")


def git_bytes(
    folder: str, *words: str, stdin: bytes = b"", timeout: float = 60, env: Mapping[str, str] | None = None
) -> bytes:
    """With `env`, git sees the repository that those variables name, as their owner's command would."""
    import shutil
    import subprocess

    if env is None:
        env = own_environment()
    program = unshimmed("git", env) or shutil.which("git")
    if not program:
        raise GitFailed("git is not on PATH. Install it.")
    pipe = subprocess.PIPE
    # In a session of its own, ssh has no terminal to ask on, and the whole group can be ended.
    with subprocess.Popen(
        [program, "-C", folder, *words],
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        env={**env, **_NO_PROMPTS},
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(stdin, timeout=max(timeout, 0.01))
        except BaseException as error:
            if process.poll() is None:
                end_group(process)
            if isinstance(error, subprocess.TimeoutExpired):
                raise GitFailed(f"git {words[0]} did not finish in time") from None
            raise
    if process.returncode:
        lines = errors.decode(errors="replace").strip().splitlines()
        raise GitFailed(lines[0] if lines else f"git {words[0]} exited with {process.returncode}")
    return output


def own_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _LOCATING}


def answer(folder: str, *words: str, env: Mapping[str, str], timeout: float) -> str | None:
    """What git prints, decoded as a path is, or None if it fails."""
    try:
        return os.fsdecode(git_bytes(folder, *words, env=env, timeout=timeout))
    except (GitFailed, OSError, ValueError):
        return None
