"""Running the real git: past any shim, with no prompt, and within a time limit."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping

from kronicle_shims.errors import KronicleError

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


def git_bytes(folder: str, *words: str, stdin: bytes = b"", timeout: float = 60) -> bytes:
    env = {name: value for name, value in os.environ.items() if name not in _LOCATING} | _NO_PROMPTS
    pipe = subprocess.PIPE
    # In a session of its own, ssh has no terminal to ask on, and the whole group can be ended.
    with subprocess.Popen(
        [_real_git(), "-C", folder, *words],
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        env=env,
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(stdin, timeout=max(timeout, 0.01))
        except BaseException as error:
            _end(process)
            if isinstance(error, subprocess.TimeoutExpired):
                raise GitFailed(f"git {words[0]} did not finish in time") from None
            raise
    if process.returncode:
        lines = errors.decode(errors="replace").strip().splitlines()
        raise GitFailed(lines[0] if lines else f"git {words[0]} exited with {process.returncode}")
    return output


def find_real(program: str, env: Mapping[str, str]) -> str | None:
    """The first program of this name on PATH that is not in a folder of shims."""
    unshimmed = [
        entry for entry in os.get_exec_path(env) if not os.path.isdir(os.path.join(entry, ".kronicle"))
    ]
    return shutil.which(program, path=os.pathsep.join(unshimmed))


def _real_git() -> str:
    found = find_real("git", os.environ) or shutil.which("git")
    if not found:
        raise GitFailed("git is not on PATH. Install it.")
    return found


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    elif process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
