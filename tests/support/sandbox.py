"""A scratch HOME and PATH, and git repositories in it, for running kronicle as a user does."""

import json
import os
import pty
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.forks import ForkServer
from tests.support.programs import need

KRONICLE = str(Path(sys.executable).with_name("kronicle"))
RUNBOOK = "# Deploy\n\n## Target\n\nDeploys go to prod-a first.\n\n## Rollback\n\nRun `deploy undo`.\n"

_FORKS = ForkServer()


@dataclass
class Result:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    def ok(self):
        assert self.exit_code == 0, self
        return self


class Sandbox:
    """One user's machine. `bin` holds the tools; the shims come before it on PATH once they are installed."""

    def __init__(self, root):
        self.root = Path(root).resolve()
        self.home = self.root / "home"
        self.bin = self.root / "bin"
        self.data = self.home / ".local/share/kronicle"
        self.shims = self.home / ".local/share/kronicle-gate/shims"
        self.home.mkdir(parents=True)
        self.bin.mkdir()
        (self.bin / "kronicle").symlink_to(KRONICLE)
        self.link("git")
        (self.home / ".gitconfig").write_text(
            "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
            '[protocol "file"]\nallow = always\n'
        )
        self.env = {
            "HOME": str(self.home),
            "XDG_DATA_HOME": str(self.home / ".local/share"),
            "XDG_CONFIG_HOME": str(self.home / ".config"),
            "PATH": f"{self.shims}:{self.bin}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "LOGNAME": "tester",
            "GIT_CONFIG_NOSYSTEM": "1",
            "CHECKPOINT_DISABLE": "1",
            "KRONICLE_ACTOR": "agent-a",
        }

    def link(self, name, folder="*"):
        """Puts a real program on this sandbox's PATH."""
        (self.bin / name).unlink(missing_ok=True)
        (self.bin / name).symlink_to(need(name, folder))

    def fake(self, name):
        """Puts a tool on PATH that records its arguments. Returns a function that lists its calls."""
        log = self.root / f"{name}.calls"
        (self.bin / name).unlink(missing_ok=True)
        (self.bin / name).write_text(f"#!/bin/sh\nprintf '%s\\n' \"$*\" >> {shlex.quote(str(log))}\n")
        (self.bin / name).chmod(0o755)
        return lambda: log.read_text().splitlines() if log.exists() else []

    def environment(self, overrides):
        return {name: str(value) for name, value in {**self.env, **overrides}.items() if value is not None}

    def run(self, command, *, cwd=None, input="", terminal=False, timeout=120, **env):
        """Runs a shell line or an argv. Keywords set variables, and None unsets one.

        With `terminal`, stdin and stderr are a terminal.
        """
        argv = ["/bin/sh", "-c", command] if isinstance(command, str) else [str(word) for word in command]
        common = {"cwd": cwd or self.root, "env": self.environment(env), "stdout": subprocess.PIPE}
        if terminal:
            return _run_at_terminal(argv, input, timeout, common)
        typed = input.encode()
        done = argv[0] == KRONICLE and _FORKS.run(argv, common["cwd"], common["env"], typed, timeout)
        done = done or subprocess.run(argv, input=typed, stderr=subprocess.PIPE, timeout=timeout, **common)
        return Result(done.returncode, _text(done.stdout), _text(done.stderr))

    def project(self, name="repo"):
        """A new repository with `runbook.md` committed."""
        project = Project(self, self.root / name)
        project.write("runbook.md", RUNBOOK)
        project.run("git init -q && git add . && git commit -qm start").ok()
        return project


class Project:
    def __init__(self, sandbox, path):
        self.sandbox = sandbox
        self.path = Path(path)

    def run(self, command, **options):
        return self.sandbox.run(command, **{"cwd": self.path, **options})

    def kronicle(self, *words, **options):
        return self.run([KRONICLE, *words], **options)

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def edit(self, name, old, new):
        text = (self.path / name).read_bytes().decode()
        assert old in text
        self.write(name, text.replace(old, new))

    def read(self, *names, **options):
        return self.kronicle("read", *names, **options).ok()

    def make_stale(self, **options):
        self.read("runbook.md", **options)
        self.edit("runbook.md", "prod-a", "prod-b")

    def pulse(self, *words, **options):
        return self.kronicle("pulse", *words, **options)

    def pending(self, *words, **options):
        return self.kronicle("pending", "--json", *words, **options).ok().json["pending"]

    def add_origin(self):
        """Creates a bare remote named origin, pushes to it, and returns its path."""
        remote = self.path.with_name(self.path.name + ".git")
        self.run(["git", "init", "-q", "--bare", remote]).ok()
        self.run(["git", "remote", "add", "origin", remote]).ok()
        self.run("git push -qu origin main").ok()
        return remote


def _run_at_terminal(argv, typed, timeout, common):
    master, slave = pty.openpty()
    with subprocess.Popen(argv, stdin=slave, stderr=slave, **common) as process:
        os.close(slave)
        os.write(master, typed.encode())
        shown = b""
        try:
            while chunk := os.read(master, 65536):
                shown += chunk
        except OSError:  # Linux reports the far end's closing as an error.
            pass
        stdout, _ = process.communicate(timeout=timeout)
    os.close(master)
    return Result(process.returncode, _text(stdout), _text(shown))


def _text(data):
    return data.decode(errors="replace")
