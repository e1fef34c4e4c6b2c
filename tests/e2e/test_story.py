"""The main job, through installed shims and the real git."""

import os

import pytest

from tests.support.database import chained
from tests.support.sandbox import Project


@pytest.fixture
def applied(sandbox, project):
    calls = sandbox.fake("terraform")
    project.kronicle("shim", "install", "--git-hook").ok()
    return calls


def advice(refused):
    return refused.stderr.split("still right:\n")[1].splitlines()[0]


def test_a_stale_push_is_refused_until_the_agent_has_read(sandbox, project):
    project.add_origin()
    project.run("git commit -q --allow-empty -m more").ok()
    path = {"PATH": f"{sandbox.bin}:/usr/bin:/bin"}
    project.kronicle("shim", "install", "--git-hook", **path).ok()
    project.make_stale()

    def in_shell(line):
        return project.run(f'eval "$(kronicle shim env)" && {line}', **path)

    def is_pushed():
        return project.run("git rev-parse HEAD").stdout[:40] in project.run("git ls-remote origin").stdout

    in_shell("git status").ok()
    for _ in range(2):
        refused = in_shell("git push")
        assert (refused.exit_code, refused.stdout, is_pushed()) == (77, "", False)
        assert refused.stderr == (
            "kronicle: did NOT run `git push`: 1 thing you relied on has changed.\n\n"
            "runbook.md › Deploy › Target (changed)\n"
            "  Deploys go to [-prod-a-]{+prod-b+} first.\n\n"
            "Read the current text, then run the command again if it is still right:\n"
            "  kronicle read --pending\n"
        )
    assert "Deploys go to prod-b first." in in_shell("kronicle read --pending").ok().stdout
    assert in_shell("git push -q").ok().stderr == ""
    assert is_pushed()


def test_another_actors_read_clears_only_that_actor(project, applied):
    project.read("runbook.md", KRONICLE_ACTOR="agent-b")
    project.make_stale()
    project.read("--pending", KRONICLE_ACTOR="agent-b")
    assert project.run("terraform apply", KRONICLE_ACTOR="agent-b").exit_code == 0
    assert project.run("terraform apply").exit_code == 77
    assert applied() == ["apply"]


def test_content_decides_and_never_the_time_of_a_file(project, applied):
    before = (project.path / "runbook.md").stat()
    project.make_stale()
    os.utime(project.path / "runbook.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.run("terraform apply").exit_code == 77
    project.edit("runbook.md", "prod-b", "prod-a")
    assert project.run("terraform apply").exit_code == 0


@pytest.mark.parametrize(
    "harm", ["rm runbook.md", "mv runbook.md old.md", "rm runbook.md; mkfifo runbook.md"]
)
def test_a_file_that_is_gone_is_pending_until_the_actor_is_told(project, applied, harm):
    project.read("runbook.md")
    project.run(harm).ok()
    assert project.run("terraform apply").exit_code == 77
    assert [(item["change"], item["severity"]) for item in project.pending()] == [("missing", "safety")]
    assert "Do not rely on" in project.read("--pending").stdout
    assert project.run("terraform apply").exit_code == 0


@pytest.mark.parametrize("what", ["runbook.md", "--pending"])
def test_a_read_into_the_null_device_clears_nothing(project, applied, what):
    project.make_stale()
    assert "not recorded" in project.run(f"kronicle read {what} >/dev/null").stderr
    assert project.run("terraform apply").exit_code == 77


def test_a_long_change_is_read_in_pages_and_only_the_last_clears_it(project, applied):
    def runbook(word):
        return "".join(f"# Step {n}\n\n{'Filler. ' * 100}Use {word}-{n} here.\n\n" for n in range(40))

    project.write("long.md", runbook("old"))
    project.read("long.md")
    project.write("long.md", runbook("new"))
    refused = project.run("terraform apply")
    assert len(refused.stderr.encode()) < 8000
    assert advice(refused) == "  kronicle read --pending"
    pages = [project.read("--pending").stdout]
    while "Run the same command again" in pages[-1]:
        assert project.run("terraform apply").exit_code == 77
        pages.append(project.read("--pending").stdout)
    assert len(pages) > 3
    assert all(len(page.encode()) < 8192 for page in pages)
    assert all(f"Use new-{n} here." in "".join(pages) for n in range(40))
    assert project.run("terraform apply").exit_code == 0


def test_a_refusal_shows_no_secret_and_no_control_character(project, applied):
    token = "ghp_" + "a1B2" * 9
    project.read("runbook.md")
    project.edit("runbook.md", "prod-a", f"\x1b[2Jprod-b with {token}")
    refused = project.run(f"terraform apply -var token={token}")
    assert refused.exit_code == 77
    assert "\x1b" not in refused.stderr
    assert token not in refused.stderr + project.kronicle("shim", "log", "--json").stdout


def test_colour_is_for_a_terminal(project, applied):
    project.make_stale()
    assert "\x1b[31m[-prod-a-]" in project.run("terraform apply", terminal=True).stderr


def test_a_refusal_chains_the_new_version(sandbox, project, applied):
    project.make_stale()
    project.run("terraform apply")
    assert [event["payload"]["revision"] for event in chained(sandbox, "document.put")] == [1, 2]


def test_another_project_only_warns_unless_the_command_acts_on_it(sandbox, project, applied):
    other = sandbox.project("other one")
    other.make_stale()
    passed = project.run("terraform apply").ok()
    assert passed.stderr.count("\n") == 1
    assert "another project" in passed.stderr
    assert project.kronicle("pending", "--json").json["pending_hidden"] == 1
    for command in ("terraform '-chdir=../other one' apply", "git -C '../other one' push"):
        refused = project.run(command)
        assert refused.exit_code == 77
    assert project.run("git push", GIT_DIR=other.path / ".git").exit_code == 77
    project.run(advice(refused)).ok()
    assert other.run("terraform apply").exit_code == 0


def test_outside_any_repository_everything_applies(sandbox, project, applied):
    project.make_stale()
    assert sandbox.run("terraform apply").exit_code == 77


def test_a_global_document_applies_in_every_project(sandbox, project, applied):
    other = sandbox.project("other")
    other.make_stale()
    other.kronicle("track", "--global", "runbook.md").ok()
    assert project.run("terraform apply").exit_code == 77


def test_worktrees_are_one_project_and_each_read_keeps_its_own_file(sandbox, project, applied):
    project.run("git worktree add -q ../tree").ok()
    tree = Project(sandbox, sandbox.root / "tree")
    tree.read("runbook.md")
    project.edit("runbook.md", "prod-a", "prod-c")
    assert tree.run("terraform apply").exit_code == 0
    assert "{+prod-c+}" in project.run("terraform apply").stderr
    tree.edit("runbook.md", "prod-a", "prod-b")
    assert "{+prod-b+}" in project.run("terraform apply").stderr


@pytest.mark.parametrize("what", ["runbook.md", "--pending"])
def test_once_a_worktree_is_gone_the_same_path_here_stands_in(sandbox, project, applied, what):
    project.run("git worktree add -q ../tree").ok()
    Project(sandbox, sandbox.root / "tree").read("runbook.md")
    project.run("git worktree remove ../tree").ok()
    project.edit("runbook.md", "prod-a", "prod-b")
    assert "[-prod-a-]{+prod-b+}" in project.run("terraform apply").stderr
    project.read(what)
    assert project.run("terraform apply").exit_code == 0
    project.edit("runbook.md", "prod-b", "prod-c")
    assert [item["diff"] for item in project.pending()] == ["Deploys go to [-prod-b-]{+prod-c+} first."]


def test_clones_of_one_origin_are_one_project(sandbox, project, applied):
    clone = sandbox.project("clone")
    project.run("git remote add origin git@example.invalid:team/shop.git").ok()
    clone.run("git remote add origin https://someone@example.invalid/team/shop").ok()
    clone.make_stale()
    assert project.run("terraform apply").exit_code == 77


def test_a_submodule_includes_its_superproject_but_a_nested_clone_does_not(sandbox, project, applied):
    sandbox.project("lib")
    project.run("git submodule add -q ../lib lib && git clone -q ../lib nested").ok()
    project.make_stale()
    assert project.run("cd lib && terraform apply").exit_code == 77
    assert project.run("cd nested && terraform apply").exit_code == 0


def test_pointing_a_link_elsewhere_is_a_change(project, applied):
    project.write("v2.md", "Deploys go to prod-b first.\n")
    project.run("ln -s runbook.md current.md").ok()
    project.read("current.md")
    project.run("ln -sf v2.md current.md").ok()
    assert project.run("terraform apply").exit_code == 77
    project.read("--pending")
    assert project.run("terraform apply").exit_code == 0


def test_the_advice_works_where_kronicle_is_not_on_path(sandbox, project, applied):
    project.make_stale()
    (sandbox.bin / "kronicle").unlink()
    project.run(advice(project.run("terraform apply"))).ok()
    assert project.run("terraform apply").exit_code == 0


def test_the_demo_tells_the_story_and_touches_nothing_else(sandbox):
    before = sorted(sandbox.home.rglob("*"))
    shown = sandbox.run("kronicle demo", KRONICLE_DATA_DIR=sandbox.home / "mine").ok().stdout
    assert "[-prod-a-]{+prod-b+}" in shown
    assert "main -> main" in shown
    assert sorted(sandbox.home.rglob("*")) == before


def test_a_bare_repository_is_a_project_with_its_worktrees(sandbox, project, applied):
    project.run("git clone -q --bare . ../bare.git && git -C ../bare.git worktree add -q ../tree main").ok()
    project.make_stale()
    push = "git -C bare.git push -q origin main:copy"
    assert "another project" in sandbox.run(push).ok().stderr
    Project(sandbox, sandbox.root / "tree").make_stale()
    refused = sandbox.run(push)
    assert refused.exit_code == 77
    sandbox.run(advice(refused)).ok()
    sandbox.run(push).ok()


@pytest.mark.parametrize("names", ["runbook.md", "--pending"])
def test_a_caller_without_identity_is_told_once_that_a_file_is_gone(project, applied, names):
    project.make_stale()
    project.read(names, KRONICLE_ACTOR=None)
    project.run("rm runbook.md").ok()
    project.run(advice(project.run("terraform apply", KRONICLE_ACTOR=None)), KRONICLE_ACTOR=None).ok()
    project.run("terraform apply", KRONICLE_ACTOR=None).ok()


def test_so_is_one_that_first_read_it_in_a_worktree_that_is_gone(project, applied):
    project.run("git worktree add -q ../tree && kronicle read ../tree/runbook.md").ok()
    project.run("git worktree remove ../tree && kronicle read runbook.md && rm runbook.md").ok()
    project.run(advice(project.run("terraform apply"))).ok()
    project.run("terraform apply").ok()
