"""Each problem is named, and its fix, pasted into a shell, ends it."""

import os
import shutil
import sys

import pytest

from kronicle_shims.health.shims import inspect
from kronicle_shims.shims.install import install
from kronicle_shims.shims.options import InstallRequest
from tests.support.shims import script, snapshot


@pytest.fixture
def look(project, sandbox, monkeypatch):
    sandbox.env["PATH"] = f"{sandbox.shims}:{sandbox.bin}"
    for name in ("rm", "mv", "chmod"):
        sandbox.link(name)
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("SHELL", raising=False)
    return lambda: inspect(str(sandbox.shims), str(project.path))


@pytest.fixture
def installed(project, look):
    install(InstallRequest(git_hook=True, cwd=str(project.path)))


def test_nothing_installed_is_a_problem(sandbox, look):
    found = look()
    assert (found.installed, found.problems[0].command) == (False, "kronicle shim install")
    assert not sandbox.data.exists()


def test_a_sound_install_has_no_problem_and_looking_writes_nothing(project, sandbox, look, installed):
    before = snapshot(sandbox.root)
    found = look()
    (git,), (hook,) = found.tools, found.git_hooks
    assert (git.active, git.winner, git.real) == (True, f"{sandbox.shims}/git", f"{sandbox.bin}/git")
    assert (hook.active, hook.path) == (True, f"{project.path}/.git/hooks/pre-push")
    assert (found.installed, found.problems, snapshot(sandbox.root)) == (True, [], before)


def test_a_shim_that_loses_on_path_is_named_with_the_winner(sandbox, look, installed, monkeypatch):
    monkeypatch.setenv("PATH", f"{sandbox.bin}:{sandbox.shims}")
    (problem,) = look().problems
    assert f"git is unguarded: {sandbox.bin}/git wins" in problem.message
    fixed = sandbox.run(f"git -v >/dev/null; {problem.command}; command -v git", PATH=os.environ["PATH"])
    assert fixed.stdout == f"{sandbox.shims}/git\n"


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("echo > ../bin/helm; chmod +x ../bin/helm", "helm has appeared since"),
        ("echo > ../bin/helm; chmod +x ../bin/helm; kronicle shim install; rm ../bin/helm", "helm is gone"),
        (
            "kronicle shim install --data-dir ../a; KRONICLE_DATA_DIR=../b kronicle shim install",
            "but the shims check",
        ),
        ("rm $SHIMS/git", "is gone"),
        ("chmod -x $SHIMS/git", "not executable"),
        ("echo other > $SHIMS/git", "overwritten"),
        ("rm $SHIMS/.kronicle/launch.py", "cannot start"),
        ("echo \"sys.path += ['/moved']\" > $SHIMS/.kronicle/launch.py", "cannot start"),
        ("echo { > $SHIMS/.kronicle/settings.json", "damaged"),
        ("rm .git/hooks/pre-push", "it is gone"),
        ("chmod -x .git/hooks/pre-push", "not executable"),
        ("echo other > .git/hooks/pre-push", "overwritten"),
        ("git config core.hooksPath .git/other", "no longer runs"),
        ("git config --global core.hooksPath ~/hooks", "no longer runs"),
    ],
)
def test_damage_is_named_and_its_fix_works(project, sandbox, look, installed, damage, words):
    project.run(damage, SHIMS=sandbox.shims).ok()
    (problem,) = look().problems
    assert words in problem.message
    sandbox.run(problem.command).ok()
    assert (look().problems, [hook.active for hook in look().git_hooks]) == ([], [True])


def test_a_hook_is_judged_by_where_this_repository_looks(project, sandbox, look):
    sandbox.env["PATH"] += ":/usr/bin:/bin"
    hooks = sandbox.project("dotfiles").path / "hooks"
    project.run(["git", "config", "core.hooksPath", hooks]).ok()
    install(InstallRequest(git_hook=True, shared_hooks=True, cwd=str(project.path)))
    assert ([hook.detail for hook in look().git_hooks], look().problems) == (["runs"], [])
    project.run(["git", "config", "--global", "core.hooksPath", hooks]).ok()
    project.run("git config core.hooksPath .husky/_").ok()
    assert [hook.detail for hook in look().git_hooks] == ["runs, but not here"]


def test_a_python_that_is_gone_is_named(sandbox, look, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/moved/python")
        install(InstallRequest(cwd=str(sandbox.root)))
    (problem,) = look().problems
    assert "/moved/python" in problem.message


def test_a_shell_that_is_gone_is_named(sandbox, look, installed):
    shim = sandbox.shims / "git"
    script(shim, shim.read_text().partition("\n")[2], "#!/moved/bash -p")
    (problem,) = look().problems
    assert "/moved/bash" in problem.message


def test_a_repository_that_is_gone_is_no_problem(project, sandbox, look, installed):
    shutil.rmtree(project.path)
    found = inspect(str(sandbox.shims), str(sandbox.root))
    assert (found.git_hooks, found.problems) == ([], [])
