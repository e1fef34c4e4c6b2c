"""The pre-push hook, through real pushes. The git shim is left out, so that only the hook can refuse."""

import os
import shutil
import sys

import pytest

from kronicle_shims.health.shims import inspect
from tests.support.shims import SHELLS, install, script, snapshot, under

GUI_PATH = "/usr/bin:/bin"


class Repository:
    def __init__(self, project):
        self.project, self.sandbox, self.path = project, project.sandbox, project.path
        self.remote = project.add_origin()
        self.hooks = project.path / ".git/hooks"
        self.log = project.sandbox.root / "hooks.log"
        self.sandbox.env |= {"LOG": str(self.log), "PATH": f"{self.sandbox.bin}:{GUI_PATH}"}

    def install(self, *flags, cwd=None):
        return install(self.sandbox, "--git-hook", *flags, cwd=cwd or self.path)

    def uninstall(self):
        return self.sandbox.run("kronicle shim uninstall").ok()

    def push(self, **options):
        """Commits and pushes. Returns whether the remote moved."""
        self.log.write_text("")
        self.project.run("git commit -q --allow-empty -m next", **options).ok()
        self.result = self.project.run("git push origin HEAD:main", **options)
        head = self.project.run("git rev-parse HEAD", **options).stdout
        return self.project.run(["git", "-C", self.remote, "rev-parse", "main"]).stdout == head

    def ran(self):
        return self.log.read_text().splitlines()

    def assert_guarded(self, expected_lines, **options):
        self.project.read("runbook.md", **options)
        with open(f"{options.get('cwd', self.path)}/runbook.md", "a") as runbook:
            runbook.write("\nOne more rule.\n")
        self.project.run("git add runbook.md", **options).ok()
        assert not self.push(**options)
        assert "kronicle: did NOT run" in self.result.stderr
        self.project.read("runbook.md", **options)
        assert self.push(**options), self.result
        assert self.ran() == expected_lines


@pytest.fixture
def repo(project):
    return Repository(project)


def test_the_hook_stops_a_push_from_a_client_that_has_neither_shims_nor_kronicle_on_path(repo):
    repo.install()
    repo.project.make_stale()
    assert not repo.push(PATH=GUI_PATH)
    assert "[-prod-a-]{+prod-b+}" in repo.result.stderr
    repo.project.run(repo.result.stderr.split("still right:\n")[1].splitlines()[0], PATH=GUI_PATH).ok()
    assert repo.push(PATH=GUI_PATH)


@pytest.mark.parametrize("shell", SHELLS)
def test_an_earlier_hook_gets_the_same_arguments_and_input_and_decides(repo, shell):
    script(repo.hooks / "pre-push", 'echo "$#: $1 $2"; cat; exit 3')
    repo.install()
    command = [*under(shell, repo.hooks / "pre-push"), "origin", "a url"]
    repo.project.read("runbook.md")
    result = repo.project.run(command, input="refs\n")
    assert (result.exit_code, result.stdout, result.stderr) == (3, "2: origin a url\nrefs\n", "")
    repo.project.make_stale()
    result = repo.project.run(command)
    assert (result.exit_code, result.stdout) == (77, "")


def test_the_failure_of_an_earlier_hook_stops_the_push(repo):
    script(repo.hooks / "pre-push", "false\ntrue", "#!/bin/sh -e")
    repo.install()
    assert not repo.push()


EARLIER_HOOKS = {
    "find": ("#!/bin/sh", 'find "$0.d" -type f -exec {} \\;'),
    "name and folder": (
        "#!/usr/bin/env bash",
        'for f in "$(dirname "$0")/$(basename "$0").d"/*; do "$f"; done',
    ),
    "bash source": ("#!/bin/bash", '[[ $0 == "${BASH_SOURCE[0]}" ]] && "${BASH_SOURCE[0]}.d/job"'),
    "runs itself": ("#!/bin/sh", '[ "$AGAIN" ] || AGAIN=1 exec bash "$0" "$@"\n"$0.d/job"'),
    "climbs": ("#!/bin/sh", 'cd "$(dirname "$(realpath "$0")")/../.." && .git/hooks/pre-push.d/job'),
    "python": (f"#!{sys.executable}", "import os; os.execv(__file__ + '.d/job', ['job'])"),
}


@pytest.mark.parametrize("kind", EARLIER_HOOKS)
def test_a_hook_that_dispatches_on_its_name_or_folder_goes_on_working(repo, kind):
    first_line, body = EARLIER_HOOKS[kind]
    script(repo.hooks / "pre-push", body, first_line).chmod(0o750)
    before = snapshot(repo.hooks)
    repo.install()
    job = script(repo.hooks / "pre-push.d/job", 'echo job >> "$LOG"')
    repo.assert_guarded(["job"])
    job.unlink()
    repo.uninstall()
    assert (snapshot(repo.hooks), (repo.path / ".git/hooks.kronicle").exists()) == (before, False)


@pytest.mark.parametrize("target", ["dispatch", "../../scripts/dispatch"])
def test_a_linked_hook_runs_under_its_own_name_and_comes_back_as_a_link(repo, target):
    script((repo.hooks / target).resolve(), 'basename "$0" >> "$LOG"')
    (repo.hooks / "pre-push").symlink_to(target)
    before = snapshot(repo.hooks), (repo.hooks / target).read_bytes()
    repo.install(), repo.install()
    repo.assert_guarded(["pre-push"])
    repo.uninstall()
    assert (snapshot(repo.hooks), (repo.hooks / target).read_bytes()) == before


@pytest.mark.parametrize(
    "text",
    [
        '#!/bin/bash\nmain() { basename "$0"; exit 3; }\n(return 0 2>/dev/null) || main\n',
        '#!/bin/bash\nreturn 2>/dev/null\nbasename "$0"; exit 3\n',
        'echo "no first line: ${BASH_VERSION-sh}"; exit 3\n',
        "",
    ],
    ids=["asks if sourced", "returns if sourced", "no first line", "empty"],
)
def test_an_earlier_hook_is_run_as_git_ran_it(repo, text):
    repo.project.write(".git/hooks/pre-push", text).chmod(0o755)
    command = "git hook run pre-push -- origin url"
    before = repo.project.run(command)
    repo.install()
    repo.project.read("runbook.md")
    assert repo.project.run(command) == before


def test_a_linked_hook_may_change_its_language(repo):
    script(repo.path / "hook", 'basename "$0"')
    (repo.hooks / "pre-push").symlink_to("../../hook")
    repo.install()
    os.utime(repo.hooks / "pre-push", (1, 1))  # The file system's clock may be coarse.
    script(
        repo.path / "hook", "import os; print(1, file=open(os.environ['LOG'], 'a'))", f"#!{sys.executable}"
    )
    repo.assert_guarded(["1"])


@pytest.mark.parametrize("earlier", [[], ["earlier"]])
def test_lines_that_are_appended_to_the_hook_run_and_are_never_lost(repo, earlier):
    if earlier:
        script(repo.hooks / "pre-push", 'echo earlier >> "$LOG"')
    repo.install()
    repo.project.run("""echo 'echo added "$1" >> "$LOG"' >> .git/hooks/pre-push""").ok()
    repo.install()
    repo.assert_guarded([*earlier, "added origin"])
    repo.uninstall()
    assert (repo.push(), repo.ran()) == (True, earlier or ["added origin"])
    assert "echo added" in (repo.hooks / ("pre-push.added" if earlier else "pre-push")).read_text()


@pytest.mark.parametrize("earlier", [[], ["earlier"]])
@pytest.mark.parametrize("name", ["pre-push.orig", "pre-push.old"])
def test_a_manager_that_sets_the_hook_aside_and_calls_it_makes_no_loop(repo, name, earlier):
    if earlier:
        script(repo.hooks / "pre-push", 'echo earlier >> "$LOG"')
    repo.install()
    (repo.hooks / "pre-push").rename(repo.hooks / name)
    once = '[ -z "$IN" ] || exit 9; export IN=1'
    script(repo.hooks / "pre-push", f'{once}; echo manager >> "$LOG"; "$(dirname "$0")/{name}" "$@"')
    repo.install()
    repo.assert_guarded(["manager", *earlier])
    repo.uninstall()
    assert (repo.push(), repo.ran()) == (True, ["manager", *earlier])


def test_a_hook_that_was_switched_off_stays_off(repo):
    script(repo.hooks / "pre-push", "exit 1").chmod(0o644)
    repo.install()
    assert repo.push()


def test_no_earlier_hook_is_ever_lost(repo):
    for name in ("first", "second", "third"):
        script(repo.hooks / "pre-push", f'echo {name} >> "$LOG"')
        repo.install()
    repo.assert_guarded(["third"])
    script(repo.hooks / "pre-push", 'echo fourth >> "$LOG"')
    repo.uninstall()
    left = [
        path.read_text().split()[2] for path in sorted(repo.hooks.glob("pre-push*")) if "sam" not in path.name
    ]
    assert left == ["fourth", "first", "second", "third"]


def test_the_hook_moves_with_its_repository(repo):
    script(repo.hooks / "pre-push", 'echo earlier >> "$LOG"')
    repo.install()
    moved = repo.path.rename(repo.path.with_name("it's moved"))
    repo.project.path = repo.path = moved
    repo.assert_guarded(["earlier"])
    repo.project.kronicle("shim", "uninstall").ok()
    assert "kronicle" not in (moved / ".git/hooks/pre-push").read_text()


def test_a_reinstall_from_elsewhere_updates_the_hooks_and_uninstall_removes_them_all(repo, sandbox):
    other = sandbox.project("other")
    repo.install(), repo.install(cwd=other.path)
    install(sandbox, "--on-error", "deny")
    (sandbox.shims / ".kronicle/launch.py").unlink()
    assert not repo.push()
    assert "NOT checked" in repo.result.stderr
    repo.uninstall()
    assert list(sandbox.root.glob("*/.git/hooks/pre-push")) == []


def test_installs_that_run_at_once_lose_no_hook(sandbox):
    hooks = [script(sandbox.project(name).path / ".git/hooks/pre-push", f"echo {name}") for name in "abc"]
    before = [hook.read_bytes() for hook in hooks]
    sandbox.run("for r in a a b b c c; do (cd $r && kronicle shim install --git-hook) & done; wait").ok()
    assert all(b"kronicle" in hook.read_bytes() for hook in hooks)
    sandbox.run("kronicle shim uninstall").ok()
    assert [hook.read_bytes() for hook in hooks] == before


def test_one_repositorys_hook_can_be_taken_out(repo, sandbox):
    other = sandbox.project("other")
    repo.install(), repo.install(cwd=other.path)
    install(sandbox, "--no-git-hook", cwd=other.path)
    assert list(sandbox.root.glob("*/.git/hooks/pre-push")) == [repo.hooks / "pre-push"]


def test_from_a_worktree_the_hook_goes_where_git_looks(repo, sandbox):
    tree = sandbox.root / "tree"
    repo.project.run(["git", "worktree", "add", "-q", tree]).ok()
    (tree / "deep").mkdir()
    repo.install(cwd=tree / "deep")
    repo.assert_guarded([], cwd=tree)


def test_from_a_submodule_the_hook_goes_where_git_looks(repo, sandbox):
    outer = sandbox.project("outer")
    outer.run(["git", "submodule", "add", "-q", repo.remote, "sub"]).ok()
    repo.install(cwd=outer.path / "sub")
    repo.assert_guarded([], cwd=outer.path / "sub")
    assert not (outer.path / ".git/hooks/pre-push").exists()


@pytest.mark.parametrize(
    "setup",
    [
        "git config --global core.hooksPath '~/hooks'",
        "git config core.hooksPath .githooks",
        "mkdir h && rm -r .git/hooks && ln -s ../h .git/hooks",
        "mkdir h && echo > h/pre-push && git add h && echo h > .gitignore && git config core.hooksPath h",
    ],
    ids=["global", "in the tree", "linked", "tracked though ignored"],
)
def test_a_shared_or_committed_folder_needs_the_flag(repo, sandbox, setup):
    repo.project.run(setup).ok()
    before = snapshot(sandbox.root)
    result = repo.project.kronicle("shim", "install", "--git-hook")
    assert (result.exit_code, "--shared-hooks" in result.stderr, snapshot(sandbox.root)) == (1, True, before)
    repo.install("--shared-hooks")
    repo.assert_guarded([])


@pytest.mark.parametrize("setup", ["rm -rf .git", "git config core.hooksPath /dev/null"])
def test_with_no_place_for_a_hook_nothing_is_installed(repo, sandbox, setup):
    repo.project.run(setup).ok()
    result = repo.project.kronicle("shim", "install", "--git-hook", "--shared-hooks")
    assert (result.exit_code, result.stderr.count("\n"), sandbox.data.exists()) == (2, 1, False)


def use_lfs(repo):
    repo.project.run("git lfs install --skip-repo && git lfs track '*.bin'").ok()
    repo.project.write("big.bin", b"\0large")
    repo.project.run("git add .").ok()


def uploaded(repo):
    return [path.read_bytes() for path in (repo.remote / "lfs/objects").rglob("*") if path.is_file()]


@pytest.mark.parametrize("lfs_first", [True, False])
def test_git_lfs_still_uploads(repo, sandbox, lfs_first):
    sandbox.link("git-lfs")
    repo.project.run(["git", "remote", "set-url", "origin", f"file://{repo.remote}"]).ok()
    if lfs_first:
        repo.project.run("git lfs install").ok()
    repo.install()
    use_lfs(repo)
    repo.project.make_stale()
    assert (repo.push(), uploaded(repo)) == (False, [])
    repo.project.read("runbook.md")
    assert (repo.push(), uploaded(repo)) == (True, [b"\0large"])


def set_up_husky(repo):
    repo.sandbox.link("node"), repo.sandbox.link("husky")
    repo.project.write(".husky/pre-push", 'echo husky "$1" >> "$LOG"\n')
    repo.project.run("husky").ok()
    return ["husky origin"]


def set_up_lefthook(repo):
    repo.sandbox.link("node"), repo.sandbox.link("lefthook")
    repo.project.write("lefthook.yml", 'pre-push:\n  commands:\n    a:\n      run: echo lefthook >> "$LOG"\n')
    repo.project.run("lefthook install").ok()
    return ["lefthook"]


def set_up_pre_commit(repo):
    repo.sandbox.link("pre-commit")
    entry = """sh -c 'echo pre-commit >> "$LOG"'"""
    hook = f"  - id: a\n    name: a\n    language: system\n    always_run: true\n    entry: {entry}\n"
    repo.project.write(".pre-commit-config.yaml", f"repos:\n- repo: local\n  hooks:\n{hook}")
    repo.project.run("git add .pre-commit-config.yaml && pre-commit install -t pre-push").ok()
    return ["pre-commit"]


@pytest.mark.parametrize("set_up", [set_up_husky, set_up_lefthook, set_up_pre_commit])
def test_a_hook_manager_that_came_first_runs_once_and_is_restored(repo, set_up):
    lines = set_up(repo)
    folder = repo.path / repo.project.run("git rev-parse --git-path hooks").stdout.strip()
    before = snapshot(folder), repo.project.run("git status --short -uall").stdout
    repo.install()
    assert repo.project.run("git status --short -uall").stdout == before[1]
    repo.assert_guarded(lines)
    repo.uninstall()
    assert snapshot(folder) == before[0]


@pytest.mark.parametrize("set_up", [set_up_husky, set_up_lefthook])
def test_a_hook_manager_that_displaces_the_hook_is_noticed_and_the_fix_keeps_both(repo, set_up, monkeypatch):
    monkeypatch.setattr("os.environ", {**repo.sandbox.env, "PATH": f"{repo.sandbox.shims}:{GUI_PATH}"})
    repo.install("--commands", "git")
    for _ in range(2):
        lines = set_up(repo)
        (problem,) = inspect(str(repo.sandbox.shims), str(repo.path)).problems
        repo.sandbox.run(problem.command).ok()
        assert inspect(str(repo.sandbox.shims), str(repo.path)).problems == []
    repo.assert_guarded(lines)


@pytest.mark.parametrize("pre_commit_first", [True, False])
def test_pre_commit_may_be_installed_again_at_any_time(repo, pre_commit_first):
    earlier = script(repo.hooks / "pre-push", 'echo earlier >> "$LOG"').read_bytes()
    if pre_commit_first:
        set_up_pre_commit(repo)
    repo.install()
    lines = set_up_pre_commit(repo)
    repo.assert_guarded(["earlier", *lines])
    repo.uninstall()
    repo.project.run("pre-commit uninstall -t pre-push").ok()
    assert (repo.hooks / "pre-push").read_bytes() == earlier


def test_a_second_install_takes_the_hook_over_without_chaining_the_first(repo, sandbox):
    earlier = script(repo.hooks / "pre-push", 'echo earlier >> "$LOG"').read_bytes()
    repo.install(), repo.install("--dir", sandbox.root / "second")
    sandbox.run(["kronicle", "shim", "uninstall", "--dir", sandbox.shims]).ok()
    shutil.rmtree(sandbox.shims)
    repo.assert_guarded(["earlier"])
    repo.uninstall()
    assert (repo.hooks / "pre-push").read_bytes() == earlier
