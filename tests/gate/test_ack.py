import pytest

from tests.support.database import chained


def test_ack_needs_a_terminal_or_the_operator_flag(project):
    project.make_stale()
    assert project.kronicle("shim", "ack").exit_code == 2
    assert project.kronicle("shim", "ack", terminal=True, GEMINI_CLI="1").exit_code == 2
    assert project.pulse().exit_code == 77
    project.kronicle("shim", "ack", terminal=True).ok()
    assert project.pulse().exit_code == 0


def test_ack_is_chained_with_who_and_why_and_covers_no_later_change(sandbox, project):
    project.make_stale()
    project.kronicle("shim", "ack", "--operator", "--reason", "a drill", KRONICLE_ACTOR="ops").ok()
    [event] = chained(sandbox, "gate.acknowledged")
    assert (event["actor_id"], event["payload"]["reason"]) == ("ops", "a drill")
    project.edit("runbook.md", "deploy undo", "deploy revert")
    assert [item["heading_path"] for item in project.pending()] == [["Deploy", "Rollback"]]


def test_going_back_to_what_the_actor_really_read_is_no_change(project):
    project.make_stale()
    project.kronicle("shim", "ack", "--operator").ok()
    project.edit("runbook.md", "prod-b", "prod-a")
    assert project.pulse().exit_code == 0


def test_ack_covers_this_project_and_the_named_actor_only(sandbox, project):
    other = sandbox.project("other")
    other.make_stale()
    project.read("runbook.md", KRONICLE_ACTOR="agent-b")
    project.make_stale()
    project.kronicle("shim", "ack", "--operator", "--actor", "agent-a").ok()
    results = [project.pulse(), project.pulse("--actor", "agent-b"), other.pulse()]
    assert [result.exit_code for result in results] == [0, 77, 77]


@pytest.mark.parametrize("later", ["sed -i s/undo/revert/ runbook.md", "rm runbook.md"])
def test_ack_through_a_seq_leaves_what_came_after(project, later):
    project.make_stale()
    seq = project.kronicle("pending", "--json").json["head"]["seq"]
    project.run(later).ok()
    project.kronicle("shim", "ack", "--operator", "--through", seq).ok()
    assert len(project.pending()) == 1
    assert project.kronicle("shim", "ack", "--operator", "--through", seq + 1000).exit_code == 2
    seq = project.kronicle("pending", "--json").json["head"]["seq"]
    project.kronicle("shim", "ack", "--operator", "--through", seq).ok()
    assert project.pending() == []


def test_an_empty_actor_does_not_mean_everyone(project):
    project.make_stale()
    assert project.kronicle("shim", "ack", "--operator", "--actor", "").exit_code == 2
    assert project.pulse().exit_code == 77


def test_the_waiver_of_a_deletion_does_not_cover_the_files_return_with_another_text(project):
    project.read("runbook.md")
    project.run("rm runbook.md && kronicle shim ack --operator && kronicle pulse").ok()
    project.run("git checkout -q runbook.md && kronicle pulse").ok()
    project.edit("runbook.md", "prod-a", "prod-b")
    assert project.pulse().exit_code == 77
