"""Running a command while a folder is read-only, as in an agent's sandbox."""

import os
import shlex
import subprocess

from tests.support.programs import unavailable


def read_only(folder, command):
    """A shell line. root ignores file modes, so it gets a read-only mount in a namespace of its own."""
    quoted = shlex.quote(str(folder))
    if os.geteuid() != 0:
        return f"chmod -R u-w {quoted}; ( {command} ); status=$?; chmod -R u+w {quoted}; exit $status"
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        unavailable("this root cannot make a mount namespace")
    mount = f"mount --bind {quoted} {quoted} && mount -o remount,bind,ro {quoted}"
    return f"unshare --mount sh -c {shlex.quote(f'{mount} && {command}')}"
