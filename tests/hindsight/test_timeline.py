from datetime import UTC, datetime, timedelta, timezone

import pytest

from kronicle_shims import times


def timeline(project, *words, **options):
    return project.kronicle("timeline", "--json", *words, **options).ok().json


def story(found):
    return [(entry["actor_id"], entry["what"]) for entry in found["entries"]]


def texts(project, at, *words, **options):
    return [item["text"] for item in timeline(project, "--at", at, *words, **options)["documents"]]


def test_a_change_comes_before_the_refusal_that_found_it(project):
    project.make_stale()
    project.run("kronicle pulse -- git push; kronicle read --pending && kronicle pulse -- git push").ok()
    found = timeline(project)
    assert [what for _, what in story(found)] == ["tracked", "read", "changed", "refused", "read", "allowed"]
    assert found["entries"][2]["diff"] == "Deploys go to [-prod-a-]{+prod-b+} first."
    before, refusal = (found["entries"][index]["at"] for index in (1, 3))
    [then] = timeline(project, "--at", before)["documents"]
    assert "prod-a" in then["text"] and then["next_found_on_disk_at"] == refusal
    assert "prod-b" in texts(project, refusal)[0]


def test_a_text_that_comes_back_keeps_its_own_time(project):
    project.make_stale()
    project.pulse()
    for old, new in (("prod-b", "prod-c"), ("prod-c", "prod-b")):
        project.edit("runbook.md", old, new)
        project.read("runbook.md")
    changes = [entry["revision"] for entry in timeline(project)["entries"] if entry["kind"] == "change"]
    assert changes == [1, 2, 3, 4]


def test_times_may_have_a_zone_or_none_or_be_a_span(project):
    project.kronicle("put", "policy", "-", input="One.").ok()
    between = datetime.now(UTC)
    project.kronicle("put", "policy", "-", input="Two.").ok()
    east = between.astimezone(timezone(timedelta(hours=9)))
    for at in (between.isoformat(), east.isoformat(), east.replace(tzinfo=None).isoformat()):
        assert texts(project, at, TZ="JST-9") == ["One."]
    assert (texts(project, "2h"), texts(project, "now")) == ([], ["Two."])
    assert [what for _, what in story(timeline(project, "--since", between.isoformat()))] == [
        "changed",
        "read",
    ]


def test_what_was_gone_untracked_or_forgotten_by_then_is_left_out(project):
    project.write("old.md", "Old.\n")
    project.read("runbook.md", "old.md")
    project.kronicle("remember", "A fact", "--source", "me", "--key", "k").ok()
    before = times.iso(times.now())
    project.run("rm runbook.md; kronicle pulse; kronicle untrack old.md && kronicle forget k").ok()
    assert (len(texts(project, before)), texts(project, "now")) == (3, [])


def test_an_actors_view_has_its_own_doings_and_what_it_had_read(project):
    project.kronicle("put", "unread", "-", input="Text.", KRONICLE_ACTOR="b").ok()
    project.make_stale()
    project.read("runbook.md", KRONICLE_ACTOR="b")
    found = timeline(project, "--actor", "agent-a", "--at", "now")
    assert story(found) == [("agent-a", "tracked"), ("agent-a", "read")]
    assert [(item["revision"], item["read_revision"]) for item in found["documents"]] == [(2, 1)]


def test_decisions_and_freezes_of_another_folder_say_which(sandbox, project):
    other = sandbox.project("other")
    project.run("kronicle read runbook.md && kronicle pulse").ok()
    other.run("kronicle pulse && kronicle freeze --reason a && kronicle freeze --global --reason b").ok()
    here, there, freeze, everywhere = timeline(project)["entries"][-4:]
    assert " in " not in here["detail"] and f"in {other.path}" in there["detail"]
    assert [freeze["subject"], everywhere["subject"]] == [
        f"all commands in {other.path}",
        "all commands everywhere",
    ]


def test_a_limit_keeps_the_newest_and_says_so(project):
    names = [project.write(f"docs/{number}.md", f"Note {number}.\n") for number in range(510)]
    project.read(*names)
    project.pulse().ok()
    assert len(timeline(project, "--limit", "0")["entries"]) == 2 * 510 + 1
    assert story(timeline(project, "--limit", "2")) == [("agent-a", "read"), ("agent-a", "allowed")]
    assert "[cut:" in project.kronicle("timeline").stdout


def test_secrets_are_masked_and_controls_escaped(project):
    token = "ghp_" + "a1B2c3D4e5" * 4
    project.read("runbook.md")
    project.edit("runbook.md", "prod-a", f"\x1b[2J {token}")
    project.pulse("--", "terraform", "apply", f"-var=password={token}", "\x1b[2J")
    shown = (
        project.run("kronicle timeline --at now && kronicle why && kronicle history runbook.md").ok().stdout
    )
    assert "\\x1b[2J" in shown and "\x1b" not in shown and token[4:] not in shown


@pytest.mark.parametrize(
    "words", [("--at", "soon"), ("--at", ""), ("--since", "1h", "--at", "2h"), ("--actor", "")]
)
def test_a_bad_window_is_one_line(project, words):
    project.read("runbook.md")
    result = project.kronicle("timeline", *words)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1) and "internal" not in result.stderr
