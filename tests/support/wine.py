"""A Windows user's machine, as far as Wine gives one: cmd.exe, a Windows Python, and .exe tools."""

import contextlib
import io
import json
import re
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import kronicle_shims
from tests.support.programs import TOOLS, need, unavailable

CHECKOUT = Path(kronicle_shims.__file__).parent.parent
PYTHON = Path(TOOLS) / "windows-python/python.exe"

RECORDER = """
import json, os, sys
with open({log!r}, "a") as log:
    print(json.dumps({{"args": sys.argv[1:], "env": dict(os.environ)}}), file=log)
if os.environ.get("TOOL_COPIES_INPUT"):
    sys.stdout.buffer.write(sys.stdin.buffer.read())
sys.exit(int(os.environ.get("TOOL_EXIT", 0)))
"""


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@contextlib.contextmanager
def started(folder):
    """Creates and boots a Wine prefix. Yields the variables that select it."""
    wineserver = need("wineserver")
    if not PYTHON.exists():
        unavailable("there is no Windows Python; `.ci/install` installs it")
    env = {
        "WINEPREFIX": str(folder / "prefix"),
        "WINEDEBUG": "-all",
        # Otherwise Wine offers to download Mono and Gecko, and writes desktop menus.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=",
    }
    # Wine's services outlive their starter, and would hold open any pipe that they were given.
    detached = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    detached["env"] = {**env, "HOME": str(folder), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
    (folder / "prefix").mkdir()
    server = subprocess.Popen([wineserver, "--foreground", "--persistent"], **detached)
    try:
        subprocess.run([need("wine"), "wineboot", "--init"], check=True, timeout=400, **detached)
        yield env
    finally:
        server.send_signal(signal.SIGINT)  # On this one it ends its services too.
        try:
            server.wait(30)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()
        shutil.rmtree(folder / "prefix")


class Windows:
    """Runs cmd lines in a project. `bin` holds the tools, and `shims` comes before it on PATH."""

    def __init__(self, project, wine_env):
        self.project = project
        self.root = project.sandbox.root
        self.bin = self.root / "Program Files (x86)"
        self.shims = self.root / "shims"
        self.data = self.root / "data"
        self.path = [self.shims, self.bin]
        self.env = {
            **wine_env,
            "XDG_DATA_HOME": None,
            "XDG_CONFIG_HOME": None,
            "KRONICLE_DATA_DIR": windows_path(self.data),
            "WIN_PD_OVERRIDE_LOCAL_APPDATA": windows_path(self.root / "AppData"),
        }
        self.bin.mkdir()
        self.exe(
            self.bin / "kronicle.exe",
            f"import sys; sys.path.append({windows_path(CHECKOUT)!r})\n"
            "from kronicle_shims.entry import main; main()",
        )

    def exe(self, path, source):
        """Makes a program of Python source, the way that pip does."""
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as members:
            members.writestr("__main__.py", source)
        launcher = (PYTHON.parent / "Lib/site-packages/distlib/t64.exe").read_bytes()
        path.write_bytes(launcher + f'#!"{windows_path(PYTHON)}"\r\n'.encode() + archive.getvalue())

    def fake(self, name):
        """Adds NAME.exe, which records its arguments and environment. Returns a function that lists its calls."""
        log = self.root / f"{name}.calls"
        self.exe(self.bin / f"{name}.exe", RECORDER.format(log=windows_path(log)))
        return lambda: [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def run(self, *lines, **options):
        """Runs the lines as a batch file. A shim on any line but the last needs `call`, as on Windows."""
        script = self.root / "session.cmd"
        script.write_text("\n".join(["@echo off", 'set "PATH=%TEST_PATH%"', *lines, ""]), newline="\r\n")
        path = ";".join([*map(windows_path, self.path), r"C:\windows\system32"])
        argv = [need("wine"), "cmd", "/c", windows_path(script)]
        result = self.project.run(argv, **{**self.env, "TEST_PATH": path, **options})
        # Wine's own complaint, when a process ends while one of its threads is starting.
        result.stderr = re.sub(r"wine client error:\w+: [^\n]*\n?", "", result.stderr)
        return result

    def install(self, options=""):
        return self.run(
            f'kronicle shim install --dir "%SHIMS%" {options}', SHIMS=windows_path(self.shims)
        ).ok()

    def make_stale(self):
        self.run("kronicle read runbook.md").ok()
        self.project.edit("runbook.md", "prod-a", "prod-b")
