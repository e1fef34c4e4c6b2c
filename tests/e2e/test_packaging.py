"""Installed outside the checkout, as users get it. These need the package index."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import need, slow, unavailable

CHECKOUT = Path(__file__).parents[2]


def tool(*argv):
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True)
    if done.returncode and "No matching distribution" in done.stderr:
        unavailable("the package index cannot be reached")
    assert done.returncode == 0, done.stdout + done.stderr


def copy_of_checkout(sandbox):
    copy = sandbox.root / "source"
    for name in ("kronicle_shims", "templates"):
        shutil.copytree(CHECKOUT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, copy)
    return copy


def from_wheel(sandbox, source):
    tool(sys.executable, "-m", "build", "--outdir", sandbox.root / "dist", source)
    return next((sandbox.root / "dist").glob("*.whl"))


def from_git_url(sandbox, source):
    sandbox.run("git init -q && git add . && git commit -qm source", cwd=source).ok()
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize(
    ("route", "python"), [(from_wheel, ""), (from_git_url, ""), (from_wheel, "python3.15")]
)
def test_an_installed_package_runs_the_demo_and_guards_a_push(sandbox, project, route, python):
    slow()
    source, venv = copy_of_checkout(sandbox), sandbox.root / "a venv"
    tool(need(python, "newest-python") if python else sys.executable, "-m", "venv", venv)
    tool(venv / "bin/python", "-m", "pip", "install", route(sandbox, source))
    shutil.rmtree(source)
    (sandbox.bin / "kronicle").unlink()
    (sandbox.bin / "kronicle").symlink_to(venv / "bin/kronicle")
    assert "[-prod-a-]{+prod-b+}" in project.run("kronicle demo").ok().stdout
    assert "serve" in project.run("kronicle --help").ok().stdout
    project.add_origin()
    project.run("kronicle shim install --git-hook --windows && kronicle read runbook.md").ok()
    project.edit("runbook.md", "prod-a", "prod-b")
    assert project.run("git push").exit_code == 77
    project.run("kronicle read --pending && git push").ok()
