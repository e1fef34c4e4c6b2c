"""One commit, and the real hosts in the clones of teammates who have kronicle or do not."""

import re

import pytest

from tests.e2e.test_real_hosts import REFUSED
from tests.support.real_hosts import Claude, Codex, Copilot, Gemini, OpenCode, Qwen
from tests.support.sandbox import KRONICLE, RUNBOOK
from tests.support.team import clone, commit_team_files

CHANGE = "sed -i s/prod-a/prod-b/ docs/deploy.md"
each_host = pytest.mark.parametrize("kind", [Claude, Codex, Gemini, Copilot, OpenCode, Qwen])


def teammate(project, kind, name):
    """A host in a new HOME, whose clone is one commit ahead of its remote."""
    theirs = clone(project, name)
    theirs.run("git commit -q --allow-empty -m work").ok()
    return kind(theirs)


def has_landed(host):
    return host.project.run("git -C ../remote.git log -1 --format=%s main").stdout == "work\n"


@each_host
def test_a_teammate_with_only_the_package_is_refused_and_one_without_it_pushes(project, kind):
    project.write("docs/deploy.md", RUNBOOK)
    commit_team_files(project, kind.name)

    host = teammate(project, kind, "second")
    push = host.shell("git push")
    advised = KRONICLE if kind is Codex else "kronicle"
    remedy = {
        **host.shell(f"{advised} read --pending"),
        "meanwhile": "git -C ../remote.git log --format=%s > ../log",
    }
    run = host.run([host.read("docs/deploy.md"), {**push, "meanwhile": CHANGE}, remedy, push])
    assert run.shown_before(0).count("now guard this session") == 1
    assert REFUSED in run.answer_to(1) and "{+prod-b" in run.answer_to(1)
    assert f"  {advised} read --pending" in run.answer_to(1)
    assert "work" not in (host.sandbox.root / "log").read_text()
    assert has_landed(host), run.answer_to(3)
    assert (host.sandbox.shims / "git").exists()

    host = teammate(project, kind, "third")
    (host.sandbox.bin / "kronicle").unlink()
    run = host.run([host.read("docs/deploy.md"), host.shell("seq 30000"), {**push, "meanwhile": CHANGE}])
    assert run.shown_before(3).count("pipx install --force .") == 1
    assert has_landed(host), run.answer_to(2)
    assert not re.search(r"(?i)hook.*(failed|error)", run.result.stderr)
    assert not host.sandbox.data.exists()


@each_host
def test_with_a_users_hooks_and_a_teams_each_event_is_handled_once(project, kind):
    project.write("docs/deploy.md", RUNBOOK)
    commit_team_files(project, *{kind.name, "claude"})
    host = teammate(project, kind, "second")
    host.project.kronicle("setup", kind.name).ok()
    push = host.shell("git push")
    run = host.run([host.read("docs/deploy.md"), {**host.shell("true"), "meanwhile": CHANGE}, push, push])
    assert run.answer_to(1).count("something you relied on has changed") == 1
    assert [run.answer_to(step).count(REFUSED) for step in (2, 3)] == [1, 1]
    logged = host.project.kronicle("shim", "log", "--json").ok().stdout
    assert logged.count('"git push"') == 2, logged
