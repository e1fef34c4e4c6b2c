"""A clock that is wrong for a few commands loses nothing and reorders nothing."""

import pytest

from tests.support.programs import need
from tests.support.sandbox import KRONICLE


def at(offset, project, *words, **env):
    """Runs kronicle with the clock off by `offset`, or right if that is None."""
    wrong = [need("faketime"), "-f", offset] if offset else []
    return project.run([*wrong, KRONICLE, *words], **env)


def logged(project):
    return [each["command"] for each in project.kronicle("shim", "log", "--json").ok().json["decisions"]]


def test_a_fast_clock_deletes_no_read_and_no_decision(project):
    project.make_stale()
    project.pulse("--", "git", "push")
    for offset in ("+100d", "+400d"):
        at(offset, project, "read", "runbook.md", KRONICLE_ACTOR="agent-b").ok()
        at(offset, project, "pulse", "--", "terraform", "apply", KRONICLE_ACTOR="agent-b").ok()
    assert project.pulse("--", "npm", "publish").exit_code == 77
    assert logged(project) == ["git push", "terraform apply", "terraform apply", "npm publish"]


def test_what_a_slow_clock_recorded_stays_and_binds(project):
    project.read("runbook.md", KRONICLE_ACTOR="agent-b")
    project.pulse("--", "git", "push")
    at("-100d", project, "read", "runbook.md").ok()
    at("-100d", project, "pulse", "--", "terraform", "apply").ok()
    project.edit("runbook.md", "prod-a", "prod-b")
    project.read("runbook.md", KRONICLE_ACTOR="agent-b")
    assert project.pulse("--all-readers", "--", "npm", "publish", KRONICLE_ACTOR="ci").exit_code == 77
    assert logged(project) == ["git push", "terraform apply", "npm publish"]


@pytest.mark.parametrize(
    "clocks", [("+2d", None, None), (None, "+2d", None), (None, "-2d", None), (None, None, "-2d")]
)
def test_why_and_the_timeline_tell_the_story_in_its_order(project, clocks):
    reading, checking, clearing = clocks
    at(reading, project, "read", "runbook.md").ok()
    project.edit("runbook.md", "prod-a", "prod-b")
    assert at(checking, project, "pulse", "--", "git", "push").exit_code == 77
    refusal = project.kronicle("why", "--json").ok().json
    assert refusal["obstacles"][0]["cleared_by"] is None
    at(clearing, project, "read", "--pending").ok()
    at(clearing, project, "pulse", "--", "git", "push").ok()
    assert project.kronicle("why", "--json").ok().json["decision"] == "allow"
    [obstacle] = project.kronicle("why", refusal["id"], "--json").ok().json["obstacles"]
    assert obstacle["cleared_by"]["how"] == "read"
    story = [entry["what"] for entry in project.kronicle("timeline", "--json").ok().json["entries"]]
    assert story == ["tracked", "read", "changed", "refused", "read", "allowed"]


def test_reads_after_a_fast_clock_have_their_own_time(project):
    at("+100d", project, "read", "runbook.md", KRONICLE_ACTOR="agent-b").ok()
    project.read("runbook.md")
    entries = project.kronicle("timeline", "--json", "--since", "1h", "--at", "now").ok().json["entries"]
    assert [entry["actor_id"] for entry in entries if entry["kind"] == "read"] == ["agent-a"]


def test_a_freeze_set_under_a_fast_clock_ends_no_other(project):
    project.kronicle("freeze", "--operator", "--reason", "incident", "--until", "2h").ok()
    at("+2d", project, "freeze", "--operator", "--reason", "other", "--commands", "npm").ok()
    assert project.pulse("--", "git", "push").exit_code == 77


def test_why_names_a_freeze_that_a_fast_clock_dated(project):
    at("+2d", project, "freeze", "--operator", "--reason", "incident").ok()
    assert project.pulse("--", "git", "push").exit_code == 77
    at("-2d", project, "thaw", "--operator").ok()
    [obstacle] = project.kronicle("why", "--json").ok().json["obstacles"]
    assert "incident" in obstacle["what"] and obstacle["cleared_by"]["how"] == "thaw"
