"""What the tests of the sh shims share: the shells, scripts on PATH, and a tool that reports how it was run."""

import json
import sys
import time

from tests.support.programs import need
from tests.support.sandbox import KRONICLE

SHELLS = {"own": [], "dash": ["dash"], "bash": ["bash"], "ash": ["busybox", "ash"]}
SHELLS["zsh"] = ["zsh", "--emulate", "sh"]

# The kernel's copy of the environment, since Python adds to its own.
_PROBE = """
import json, os, sys
raw = open("/proc/self/environ", "rb").read().decode(errors="replace").split("\\0")[:-1]
print(json.dumps({"argv": sys.argv[1:], "pid": os.getpid(), "env": dict(e.split("=", 1) for e in raw)}))
"""


def under(shell, script):
    """The argv that runs `script` under one of SHELLS. "own" is the interpreter of its first line."""
    words = SHELLS[shell]
    return [need(words[0]), *words[1:], str(script)] if words else [str(script)]


def script(path, body, first_line="#!/bin/sh"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"{first_line}\n{body}\n")
    path.chmod(0o755)
    return path


def python_tool(path, body):
    return script(path, body, f"#!{sys.executable} -IS")


def probe(path):
    return python_tool(path, _PROBE)


def install(sandbox, *flags, **options):
    return sandbox.run([KRONICLE, "shim", "install", *flags], **options).ok()


def replace_check(sandbox, body):
    """For the faults that no real check shows on demand: a crash, a stall, a count of its runs."""
    (sandbox.shims / ".kronicle/launch.py").write_text(f"import os, sys, time\n{body}\n")


def settings(shim_dir):
    return json.loads((shim_dir / ".kronicle/settings.json").read_text())


def snapshot(folder):
    """Every file under `folder`, with its mode and its bytes or link."""
    return {
        path: str(path.readlink()) if path.is_symlink() else (path.stat().st_mode, path.read_bytes())
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }


def wait_for(path):
    deadline = time.monotonic() + 120
    while not (path.exists() and path.read_text()):
        assert time.monotonic() < deadline, f"{path} never appeared"
        time.sleep(0.01)
    return path.read_text()
