import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from kronicle_shims import times
from kronicle_shims.gate import freezes
from kronicle_shims.gate.operator import approvals, freeze_and_approve
from kronicle_shims.gate.scope import Scope
from kronicle_shims.store.workspace import Workspace
from tests.support.database import chained
from tests.support.readonly import read_only


@pytest.fixture
def applied(sandbox, project):
    calls = sandbox.fake("terraform")
    project.add_origin()
    project.kronicle("shim", "install", "--git-hook").ok()
    project.read("runbook.md")
    return calls


def freeze(project, *flags):
    project.kronicle("freeze", "--reason", "incident 42", *flags, KRONICLE_ACTOR="ops").ok()


def approve(project, command):
    project.run(f"kronicle approve --operator --actor agent-a -- {command}", KRONICLE_ACTOR="ops").ok()


def test_a_freeze_refuses_in_warn_mode_too_and_only_a_thaw_lifts_it(sandbox, project, applied):
    project.kronicle("shim", "install", "--mode", "warn").ok()
    freeze(project)
    project.read("--pending")
    refused = project.run("terraform apply")
    assert (refused.exit_code, "incident 42" in refused.stderr) == (77, True)
    assert not any(word in refused.stderr for word in ("thaw", "approve", "ack"))
    project.run("terraform plan").ok()
    assert project.kronicle("thaw").exit_code == 2
    project.kronicle("thaw", terminal=True).ok()
    project.run("terraform apply").ok()
    assert [event["event_type"] for event in chained(sandbox, "gate.%")] == ["gate.frozen", "gate.thawed"]


def test_a_freeze_covers_its_commands_and_its_project(sandbox, project, applied):
    other = sandbox.project("other")
    freeze(project, "--commands", "terraform destroy,helm")
    results = [
        project.run("terraform destroy"),
        project.run("terraform apply"),
        other.run("terraform destroy"),
    ]
    assert [result.exit_code for result in results] == [77, 0, 0]
    freeze(project, "--global")
    assert other.run("terraform apply").exit_code == 77


def test_a_freeze_ends_at_its_time(sandbox, project, applied, monkeypatch):
    assert project.kronicle("freeze", "--reason", "x", "--until", "2001-01-01").exit_code == 2
    freeze(project, "--until", "2h")
    with Workspace(str(sandbox.data)) as workspace:
        assert len(freezes.in_force(workspace)) == 1
        later = times.now() + 3 * times.HOUR
        monkeypatch.setattr(times, "now", lambda: later)
        assert freezes.in_force(workspace) == []


def test_an_approval_is_for_one_actor_one_command_and_one_time(project, applied):
    freeze(project)
    assert project.run("kronicle approve --actor agent-a -- terraform apply").exit_code == 2
    approve(project, "terraform apply plan")
    assert project.run("terraform apply").exit_code == 77
    assert project.run("terraform apply plan", KRONICLE_ACTOR="agent-b").exit_code == 77
    assert [project.run("terraform apply plan").exit_code for _ in range(2)] == [0, 77]


def test_of_callers_that_race_for_an_approval_one_gets_it(project, applied):
    freeze(project)
    approve(project, "terraform apply")
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(project.run, ["terraform apply"] * 8))
    assert sorted(result.exit_code for result in results) == [0] + [77] * 7
    assert applied() == ["apply"]


def test_an_approval_does_not_lift_what_is_pending_and_is_not_spent_on_it(project, applied):
    freeze(project)
    approve(project, "terraform apply")
    project.edit("runbook.md", "prod-a", "prod-b")
    assert "prod-b" in project.run("terraform apply").stderr
    project.read("--pending")
    project.run("terraform apply").ok()


@pytest.mark.parametrize("git", ["git", "/usr/bin/git"])
def test_one_push_crosses_every_layer_on_one_approval(sandbox, project, applied, git):
    git = git if git == "git" else sandbox.bin / "git"
    freeze(project)
    approve(project, "git push origin main")
    project.run("git commit -q --allow-empty -m one").ok()
    project.run(f"kronicle pulse -- git push origin main && {git} push origin main").ok()
    project.run("git commit -q --allow-empty -m two").ok()
    for second in ("git", sandbox.bin / "git"):
        assert "did NOT run" in project.run(f"{second} push origin main").stderr
    assert project.run("git log -1 --format=%s origin/main").stdout == "one\n"


def test_a_use_passes_no_hook_of_the_same_process_id_on_another_machine(
    sandbox, project, applied, monkeypatch
):
    freeze(project)
    approve(project, "git push")
    argv, scope = ["git", "push"], Scope(str(project.path))
    hook = approvals.Attempt("agent-a", argv, scope, "pre-push", 7)
    hook.gits = {7: argv}
    with Workspace(str(sandbox.data)) as workspace:
        assert approvals.use(workspace.local, approvals.Attempt("agent-a", argv, scope, "shim", 7))
        assert approvals.would_pass(workspace.local, hook)
        monkeypatch.setattr(os, "uname", lambda: SimpleNamespace(nodename="another"))
        assert not approvals.would_pass(workspace.local, hook)


def test_an_approval_is_refused_where_its_use_cannot_be_recorded(sandbox, project, applied):
    freeze(project)
    approve(project, "terraform apply")
    refused = project.run(read_only(sandbox.data, "terraform apply"))
    assert (refused.exit_code, "read-only" in refused.stderr) == (77, True)


def test_an_approval_does_not_outlive_its_freeze(project, applied):
    freeze(project)
    approve(project, "terraform apply")
    project.kronicle("thaw", "--operator").ok()
    freeze(project)
    assert project.run("terraform apply").exit_code == 77


def test_an_approval_does_not_outlive_a_freeze_that_ran_out(sandbox, project, applied, monkeypatch):
    freeze(project, "--until", "1h")
    approve(project, "terraform apply")
    later = times.now() + 2 * times.HOUR
    monkeypatch.setattr(times, "now", lambda: later)
    with Workspace(str(sandbox.data)) as workspace:
        freeze_and_approve.freeze(workspace, "ops", "incident 43", None, [], None)
    assert project.run("terraform apply").exit_code == 77


def test_a_freeze_until_the_end_of_time_holds(project, applied):
    freeze(project, "--until", "9999-12-31T23:59:59-12:00")
    assert project.run("terraform apply").exit_code == 77


def test_a_secret_among_a_freezes_commands_is_not_chained(sandbox, project, applied):
    done = project.kronicle("freeze", "--reason", "leak", "--commands", "npm publish ghp_" + "a1B2" * 9)
    assert (done.exit_code, chained(sandbox, "gate.%")) == (1, [])


def test_a_freeze_binds_a_caller_whose_name_is_not_valid(project, applied):
    assert "NOT checked" in project.run("terraform apply", KRONICLE_ACTOR="a\tb").ok().stderr
    freeze(project)
    assert project.run("terraform apply", KRONICLE_ACTOR="a\tb").exit_code == 77
