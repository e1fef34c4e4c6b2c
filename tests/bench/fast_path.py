"""A local command through the shim, beside a bare wrapper and other people's shims."""

import os
import shlex
from pathlib import Path

import pytest

from tests.bench.stores import fill, guarded
from tests.bench.timing import Run, compare, interleave, row
from tests.support.programs import need


def run(root):
    project = fill(guarded(root), documents=20)
    sandbox, git = project.sandbox, need("git")
    shim = sandbox.shims / "git"
    wrapper = sandbox.root / "wrapper"
    wrapper.write_text(f'{shim.read_text().splitlines()[0]}\nexec {shlex.quote(git)} "$@"\n')
    wrapper.chmod(0o755)
    padding = [sandbox.root / f"entry-{number}" for number in range(16)]
    for folder in padding:
        folder.mkdir()
    env = sandbox.environment(
        {"PATH": ":".join(map(str, [sandbox.shims, *padding, sandbox.bin, "/usr/bin", "/bin"]))}
    )

    for words in (["--version"], ["-C", project.path, "status"]):
        ours, bare = (Run([program, *words], env, root) for program in (shim, wrapper))
        interleave(ours, bare, rounds=1000)
        name = "git --version" if len(words) == 1 else "git -C dir status"
        compare(f"`{name}` through the shim", ours, "`exec` wrapper", bare, 1.25)

    ours, direct = Run([shim, "--version"], env, root), Run([git, "--version"], env, root)
    for name, make, target in (("pyenv", _pyenv_shim, 1 / 20), ("mise", _mise_shim, None)):
        try:
            theirs = make(sandbox, git)
        except pytest.skip.Exception:
            print(f"| Time that the shim adds | | {name} is not installed | | |")
            continue
        interleave(ours, direct, theirs, rounds=150)
        added, their_added = ours.median - direct.median, theirs.median - direct.median
        row(
            "Time that the shim adds",
            f"{added:.2f} ms",
            f"{name} shim: {their_added:.2f} ms",
            added / their_added,
            target,
        )
    _hooks(project)


def _pyenv_shim(sandbox, git):
    pyenv, home = os.path.realpath(need("pyenv")), sandbox.root / "pyenv"
    (home / "versions/1/bin").mkdir(parents=True)
    (home / "versions/1/bin/git").symlink_to(git)
    (home / "version").write_text("1\n")
    env = {"PYENV_ROOT": home, "PATH": f"{home}/shims:{Path(pyenv).parent}:/usr/bin:/bin"}
    sandbox.run([pyenv, "rehash"], **env).ok()
    return Run([home / "shims/git", "--version"], sandbox.environment(env), sandbox.root)


def _mise_shim(sandbox, git):
    """A tool linked from a local folder, so that mise has nothing to download."""
    mise, tool = need("mise"), sandbox.root / "mise-tool"
    (tool / "bin").mkdir(parents=True)
    (tool / "bin/git").symlink_to(git)
    shims = sandbox.home / ".local/share/mise/shims"
    env = {"MISE_OFFLINE": "1", "MISE_DISABLE_UPDATE_WARNING": "1", "CI": "1"}
    env["PATH"] = f"{shims}:{Path(mise).parent}:/usr/bin:/bin"
    (sandbox.home / ".config/mise").mkdir(parents=True)
    (sandbox.home / ".config/mise/config.toml").write_text('[tools]\nnode = "1.0.0"\n')
    sandbox.run([mise, "link", "node@1.0.0", tool], **env).ok()
    sandbox.run([mise, "reshim"], **env).ok()
    return Run([shims / "git", "--version"], sandbox.environment(env), sandbox.root)


def _hooks(project):
    try:
        pre_commit = need("pre-commit")
    except pytest.skip.Exception:
        print("| The pre-push hook | | pre-commit is not installed | | |")
        return
    sandbox = project.sandbox
    project.kronicle("shim", "install", "--git-hook").ok()
    other = sandbox.project("other")
    hook = "{id: none, name: none, entry: 'true', language: system, always_run: true}"
    other.write(".pre-commit-config.yaml", f"repos: [{{repo: local, hooks: [{hook}]}}]\n")
    other.run("git add . && git commit -qm hooks").ok()
    other.run([pre_commit, "install", "--hook-type", "pre-push"]).ok()
    new, old = other.run("git rev-parse HEAD HEAD~").stdout.split()
    refs = sandbox.root / "refs"
    refs.write_text(f"refs/heads/main {new} refs/heads/main {old}\n")
    env = sandbox.environment({"PATH": f"{sandbox.bin}:/usr/bin:/bin"})
    ours, theirs = (
        Run([p.path / ".git/hooks/pre-push", "origin", "x"], env, p.path, stdin=refs)
        for p in (project, other)
    )
    interleave(ours, theirs, rounds=40)
    compare("The pre-push hook, passing", ours, "no-op pre-commit hook", theirs)
