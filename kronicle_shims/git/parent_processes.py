"""The git processes that a hook runs under."""

import os

from kronicle_shims.front.rules.table import tool_name

_DEEPEST = 12


def gits_above(pid: int) -> dict[int, list[str]]:
    """Their arguments by process id, nearest first. Empty where the system does not tell."""
    found = {}
    for _ in range(_DEEPEST):
        try:
            parent, argv = _from_proc(pid) if os.path.isdir("/proc/self") else _from_ps(pid)
        except (OSError, ValueError, IndexError):
            break
        if argv and tool_name(argv[0]) == "git":
            found[pid] = argv
        pid = parent
    return found


def _from_proc(pid: int) -> tuple[int, list[str]]:
    with open(f"/proc/{pid}/stat", "rb") as status, open(f"/proc/{pid}/cmdline", "rb") as command:
        return int(status.read().rpartition(b")")[2].split()[1]), os.fsdecode(command.read()).split("\0")[:-1]


def _from_ps(pid: int) -> tuple[int, list[str]]:
    """`ps` joins the arguments with spaces, so one that holds a space will not match its approval."""
    import subprocess

    listed = subprocess.run(["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(pid)], capture_output=True)
    parent, *argv = os.fsdecode(listed.stdout).split()
    return int(parent), argv
