import json

import pytest

from tests.support.database import sql
from tests.support.sandbox import Project

APPLY = ("--", "terraform", "apply")
OPS = {"KRONICLE_ACTOR": "ops"}


def why(project, *words):
    return project.kronicle("why", "--json", *words).ok().json


def refuse(project, **options):
    assert project.pulse(*APPLY, **options).exit_code == 77
    return why(project)["id"]


def cleared(project, decision):
    found = [obstacle["cleared_by"] for obstacle in why(project, decision)["obstacles"]]
    return [item and (item["how"], item["by"], item["detail"]) for item in found]


def rewrite_last_decision(sandbox, **fields):
    log = max((sandbox.data / "decisions").glob("*.jsonl"))
    *lines, last = log.read_text().splitlines()
    log.write_text("\n".join([*lines, json.dumps({**json.loads(last), **fields})]))


def test_a_refusal_is_explained_from_the_versions_of_then_whatever_happened_since(project):
    project.make_stale()
    decision = refuse(project)
    project.edit("runbook.md", "prod-b", "prod-c")
    project.read("runbook.md")
    project.pulse().ok()
    found = why(project, decision[:6])
    assert (found["command"], found["recomputed"], found["matches"]) == ("terraform apply", "deny", True)
    assert [change["diff"] for change in found["pending"]] == ["Deploys go to [-prod-a-]{+prod-b+} first."]
    [read] = found["reads"]
    assert (read["read_revision"], read["via"], read["read_at"] < found["at"]) == (1, "read", True)
    assert [(step["author"], step["revision"]) for step in read["changed_by"]] == [("disk", 2)]
    assert "author unknown" in project.kronicle("why", decision).stdout


def test_the_author_of_a_stored_version_is_named(project):
    project.kronicle("put", "policy", "-", input="Use prod-a.").ok()
    project.kronicle("put", "policy", "-", input="Use prod-b.", **OPS).ok()
    assert "revision 2, by ops" in project.kronicle("why", refuse(project)).stdout


@pytest.mark.parametrize(
    ("afterwards", "expected"),
    [
        ("true", None),
        ("kronicle read --actor other runbook.md", None),
        ("kronicle read --pending", ("read", "agent-a", "read --pending")),
        ("KRONICLE_ACTOR=ops kronicle shim ack --operator --reason typo", ("ack", "ops", "typo")),
        ("KRONICLE_ACTOR=ops kronicle untrack runbook.md", ("untrack", "ops", None)),
        ("git checkout -q runbook.md", ("revert", "disk", None)),
        ("git checkout -q runbook.md && kronicle pulse && echo more >> runbook.md", ("revert", "disk", None)),
        ("git checkout -q runbook.md && kronicle read runbook.md", ("revert", "disk", None)),
    ],
)
def test_what_cleared_a_refusal(project, afterwards, expected):
    project.make_stale()
    decision = refuse(project)
    project.run(afterwards).ok()
    assert cleared(project, decision) == [expected]


@pytest.mark.parametrize(("afterwards", "how"), [("read --pending", "read"), ("shim ack --operator", "ack")])
def test_a_deleted_file_is_recomputed_and_cleared(project, afterwards, how):
    project.read("runbook.md")
    project.run("rm runbook.md").ok()
    decision = refuse(project)
    project.run(f"kronicle {afterwards}").ok()
    assert why(project, decision)["matches"] and cleared(project, decision)[0][0] == how
    assert "does not exist" in project.kronicle("why").stdout


def test_a_first_page_of_a_long_catch_up_clears_nothing(project):
    project.read("runbook.md")
    project.edit("runbook.md", "## Rollback", "".join(f"Step {n}: {'word ' * 40}\n\n" for n in range(50)))
    decision = refuse(project)
    project.read("--pending")
    assert cleared(project, decision) == [None]
    assert why(project, refuse(project))["matches"]


def test_a_pass_after_an_ack_shows_what_was_really_read_and_who_waived_the_rest(project):
    project.make_stale()
    decision = refuse(project)
    project.kronicle("shim", "ack", "--operator", "--reason", "a drill", **OPS).ok()
    project.pulse(*APPLY).ok()
    found = why(project)
    [read] = found["reads"]
    assert (read["read_revision"], read["revision"], read["waived"]["detail"]) == (1, 2, "a drill")
    assert (found["matches"], found["earlier"]["id"]) == (True, decision)


@pytest.mark.parametrize(
    "edit",
    [
        "echo >> runbook.md",
        "sed -i s/prod-a/prod-b/ runbook.md && kronicle shim ack --operator && git checkout -q runbook.md",
    ],
)
def test_other_bytes_that_the_gate_let_pass_are_recomputed_as_a_pass(project, edit):
    project.read("runbook.md")
    project.run(f"{edit} && kronicle pulse").ok()
    found = why(project)
    assert (found["recomputed"], found["reads"][0]["outcome"]) == ("allow", "harmless")


def test_an_upstream_cause_is_no_mismatch_and_its_text_counts_as_shown(sandbox, project):
    project.write(".kronicle.toml", 'upstream = "origin/main"\n')
    project.run("git add . && git commit -qm policy").ok()
    sandbox.run(["git", "clone", "-q", project.add_origin(), "theirs"]).ok()
    project.read("runbook.md")
    theirs = Project(sandbox, sandbox.root / "theirs")
    theirs.run("sed -i s/prod-a/prod-b/ runbook.md && git commit -qam edit && git push -q").ok()
    project.run("git fetch -q").ok()
    decision = refuse(project)
    assert why(project)["matches"] is None and "upstream" in why(project)["limits"][0]
    project.run("kronicle read --pending && git merge -q origin/main && kronicle pulse").ok()
    assert why(project)["recomputed"] == "allow" and cleared(project, decision)[0][0] == "read"


def test_a_required_file_that_was_not_read_is_no_mismatch(project):
    project.write(".kronicle.toml", '[[document]]\npath = "runbook.md"\nrequired = true\n')
    project.kronicle("put", "other", "-", input="Text.").ok()
    decision = refuse(project)
    project.read("runbook.md")
    assert why(project, decision)["matches"] is None
    assert cleared(project, decision) == [("read", "agent-a", "read")]


def test_a_version_that_was_never_chained_is_no_mismatch(project):
    project.read("runbook.md")
    project.write("runbook.md", "Too long for a check to chain. " * 12_000)
    refuse(project)
    result = project.kronicle("why").ok()
    assert "never recorded" in result.stdout and "DIFFERS" not in result.stdout


def test_a_link_that_points_elsewhere_is_compared_with_its_new_target(project):
    project.write("next.md", "Deploys are off.\n")
    project.run("ln -s runbook.md current.md && kronicle read current.md && ln -sf next.md current.md").ok()
    decision = refuse(project)
    project.read("--pending")
    assert why(project, decision)["matches"] and cleared(project, decision)[0][0] == "read"


def test_a_timeout_is_said_to_be_unchecked(project):
    project.read("runbook.md")
    project.pulse(*APPLY, KRONICLE_SHIM_TIMEOUT="0.001").ok()
    found = why(project)
    assert found["matches"] is None and "NOT checked" in found["limits"][0]


def test_a_check_cut_short_after_other_bytes_were_seen_is_no_mismatch(sandbox, project):
    project.make_stale()
    refuse(project)
    [(read_id,)] = sql(sandbox, "SELECT read_id FROM reads")
    rewrite_last_decision(sandbox, blocked_by=[], compared=[[read_id, "?", False]])
    assert why(project)["matches"] is None


def test_a_freeze_is_ended_by_an_approval_or_a_thaw(project):
    project.read("runbook.md")
    project.kronicle("freeze", "--operator", "--reason", "incident", **OPS).ok()
    first = refuse(project)
    project.kronicle("approve", "--operator", "--reason", "hotfix", "--actor", "agent-a", *APPLY, **OPS).ok()
    project.pulse(*APPLY).ok()
    assert cleared(project, why(project)["id"]) == [("approval", "ops", "hotfix")]
    second = refuse(project)
    project.kronicle("thaw", "--operator", "--reason", "over", **OPS).ok()
    assert cleared(project, first) + cleared(project, second) == [
        ("approval", "ops", "hotfix"),
        ("thaw", "ops", "over"),
    ]
    assert why(project, first)["matches"] is None


def test_only_the_freezes_and_the_approval_of_that_very_command_are_named(project):
    project.read("runbook.md")
    for tool in ("kubectl", "terraform"):
        project.kronicle("freeze", "--reason", f"no {tool}", "--commands", tool, **OPS).ok()
    decision = refuse(project)
    other = ("--", "kubectl", "delete", "pod", "x")
    project.kronicle("approve", "--operator", "--actor", "agent-a", *other, **OPS).ok()
    project.pulse(*other).ok()
    [obstacle] = why(project, decision)["obstacles"]
    assert (obstacle["what"].partition(" (")[0], obstacle["cleared_by"]) == ("no terraform", None)


def test_outside_a_repository_only_the_freeze_of_a_project_that_was_read_is_named(sandbox, project):
    project.read("runbook.md")
    for each in (project, sandbox.project("other")):
        each.kronicle("freeze", "--reason", each.path.name, **OPS).ok()
    obstacles = why(project, refuse(project, cwd=sandbox.root))["obstacles"]
    assert [obstacle["what"].split()[0] for obstacle in obstacles] == ["repo"]


def test_a_revision_that_left_the_read_part_alone_is_not_called_unchanged(project):
    project.kronicle("track", "runbook.md").ok()
    project.kronicle("recall", "deploy undo", "--top-k", "1").ok()
    project.edit("runbook.md", "prod-a", "prod-b")
    shown = project.run("kronicle pulse && kronicle pulse && kronicle why").ok().stdout
    assert "part of revision 1" in shown and "then: revision 2, in which nothing" in shown


def test_a_recalled_fact_was_read_whole(project):
    project.kronicle("remember", "The primary is db-1", "--source", "me", **OPS).ok()
    shown = project.run("kronicle recall primary; kronicle pulse; kronicle why; kronicle timeline").stdout
    assert "via recall" in shown and "part of" not in shown


def test_a_read_that_passes_to_another_worktree_was_shown_its_text(project):
    project.run("git worktree add -q ../tree && cd ../tree && kronicle read runbook.md").ok()
    project.run("git worktree remove ../tree && sed -i s/prod-a/prod-b/ runbook.md").ok()
    decision = refuse(project)
    project.read("--pending")
    assert cleared(project, decision) == [("read", "agent-a", "read --pending")]


def test_an_earlier_refusal_in_another_project_says_where(sandbox, project):
    project.make_stale()
    refuse(project)
    shown = sandbox.project("other").run("kronicle pulse -- terraform apply && kronicle why").ok().stdout
    assert f"was refused in {project.path} (" in shown


def test_warn_mode_and_a_caller_without_identity_are_recomputed_as_they_were(project):
    project.make_stale()
    project.pulse("--mode", "warn", KRONICLE_ACTOR=None).ok()
    project.read("--pending", KRONICLE_ACTOR=None)
    found = why(project)
    assert (found["recomputed"], found["reads"][0]["actor_id"]) == ("warn", "agent-a")
    assert cleared(project, found["id"]) == [("read", "user:tester", "read --pending")]


def test_a_logged_verdict_that_the_versions_contradict_is_called_out(sandbox, project):
    project.make_stale()
    refuse(project)
    rewrite_last_decision(sandbox, decision="allow", reason="clear", blocked_by=[])
    result = project.kronicle("why")
    assert result.exit_code == 1 and "deny, which DIFFERS from the logged allow" in result.stdout


def test_a_log_that_calls_a_changed_stored_document_unchanged_is_called_out(sandbox, project):
    project.kronicle("put", "policy", "-", input="Use prod-a.").ok()
    [(read_id,)] = sql(sandbox, "SELECT read_id FROM reads")
    project.kronicle("put", "policy", "-", input="Use prod-b.", **OPS).ok()
    refuse(project)
    rewrite_last_decision(sandbox, decision="allow", reason="clear", compared=[[read_id, "=", False]])
    assert project.kronicle("why", "--json").json["matches"] is False


def test_a_read_that_has_left_the_log_is_no_mismatch(sandbox, project):
    project.make_stale()
    refuse(project)
    sql(sandbox, "DELETE FROM read_log")
    assert why(project)["limits"] == ["a read is no longer in the log"]


@pytest.mark.parametrize("words", [(), ("feed",), ("",)])
def test_no_such_decision_is_one_line(project, words):
    project.read("runbook.md")
    result = project.kronicle("why", *words)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1) and "decision" in result.stderr
