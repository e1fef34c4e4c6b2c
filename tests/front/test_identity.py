import pytest

from kronicle_shims import times
from kronicle_shims.front.identity import Caller, identify
from kronicle_shims.gate.findings import Question
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger.readers import actors
from kronicle_shims.store.workspace import Workspace

NOBODY = {"KRONICLE_ACTOR": None}


@pytest.mark.parametrize(
    ("env", "named", "expected"),
    [
        ({"KRONICLE_ACTOR": "b", "CODEX_THREAD_ID": "t"}, ["a"], "a"),
        ({"KRONICLE_ACTOR": "b", "KRONICLE_LITE_ACTOR": "c", "CODEX_THREAD_ID": "t"}, [], "b"),
        ({"KRONICLE_LITE_ACTOR": "c", "CODEX_THREAD_ID": "t"}, [], "c"),
        ({"KRONICLE_ACTOR": "", "CLAUDE_CODE_SESSION_ID": "s"}, [], "claude:s"),
        ({"CLAUDECODE": "1", "LOGNAME": "tester"}, [], "user:tester"),
    ],
)
def test_the_first_identity_that_applies_wins(env, named, expected):
    assert identify(env, named, terminal=False).actor_id == expected


@pytest.mark.parametrize(
    ("reader", "caller", "exit_code"),
    [
        ("agent-a", {}, 77),
        ("agent-a", {"terminal": True}, 0),
        ("agent-a", {"GEMINI_CLI": "1"}, 0),
        ("gemini:1", {}, 0),
        ("gemini:1", {"GEMINI_CLI": "1", "terminal": True}, 77),
        ("gemini:1", {"CURSOR_AGENT": "1"}, 0),
        ("claude:1", {"CLAUDECODE": "1", "terminal": True}, 0),
        ("user:somebody-else", {}, 0),
    ],
)
def test_a_caller_without_identity_answers_for_those_it_could_be(project, reader, caller, exit_code):
    project.make_stale(KRONICLE_ACTOR=reader)
    assert project.pulse(**NOBODY, **caller).exit_code == exit_code


@pytest.mark.parametrize("what", ["runbook.md", "--pending"])
def test_its_own_read_clears_it_and_none_of_them(project, what):
    project.make_stale()
    project.read(what, terminal=True, **NOBODY)
    assert [project.pulse(**NOBODY).exit_code, project.pulse().exit_code] == [0, 77]
    project.read("--pending")
    project.edit("runbook.md", "prod-b", "prod-c")
    project.read("--pending")
    assert [project.pulse(**NOBODY).exit_code, project.pulse().exit_code] == [77, 0]


def test_it_is_shown_what_each_of_them_has_missed(project):
    project.read("runbook.md", KRONICLE_ACTOR="agent-b")
    project.edit("runbook.md", "deploy undo", "deploy revert")
    project.make_stale()
    shown = project.read("--pending", **NOBODY).stdout
    assert "deploy revert" in shown
    assert "prod-b" in shown
    assert project.pulse(**NOBODY).exit_code == 0


def test_being_told_that_their_file_is_gone_clears_it(project):
    project.read("runbook.md")
    project.run("rm runbook.md").ok()
    assert project.pulse(**NOBODY).exit_code == 77
    project.read("--pending", **NOBODY)
    assert [project.pulse(**NOBODY).exit_code, project.pulse().exit_code] == [0, 77]


@pytest.mark.parametrize(
    ("reader", "caller", "hours", "is_stale"),
    [
        ("user:tester", Caller(["user:tester"]), 11, True),
        ("user:tester", Caller(["user:tester"]), 13, False),
        ("agent-a", Caller(["user:tester"], [""]), 11, True),
        ("agent-a", Caller(["user:tester"], [""]), 13, False),
        ("agent-a", Caller(["agent-a"]), 1000, True),
    ],
)
def test_only_a_persons_reads_and_a_readers_liveness_lapse(
    project, monkeypatch, reader, caller, hours, is_stale
):
    project.make_stale(KRONICLE_ACTOR=reader)
    later = times.now() + hours * times.HOUR
    monkeypatch.setattr(times, "now", lambda: later)
    with Workspace(str(project.sandbox.data)) as workspace:
        assert bool(collect(workspace, Question(caller, Scope(str(project.path)))).stale) == is_stale


def test_a_reader_that_has_ended_blocks_nobody(project):
    project.make_stale()
    with Workspace(str(project.sandbox.data)) as workspace, workspace.local.writing():
        actor = actors.get(workspace.local, "agent-a")
        actor.ended = 1
        actors.save(workspace.local, actor)
    assert project.pulse(**NOBODY).exit_code == 0


def test_all_readers_demands_that_each_has_read_for_itself(project):
    project.make_stale(KRONICLE_ACTOR="agent-b")
    project.read("runbook.md")
    refused = project.pulse("--all-readers")
    assert (refused.exit_code, "kronicle read --pending --actor agent-b" in refused.stderr) == (77, True)
    project.read("--pending", "--actor", "agent-b")
    assert project.pulse("--all-readers").exit_code == 0


def test_installed_actors_are_asked_about_whoever_calls(sandbox, project):
    sandbox.fake("terraform")
    project.kronicle("shim", "install", "--pending-actor", "one,two").ok()
    project.make_stale(KRONICLE_ACTOR="two")
    project.read("runbook.md")
    refused = project.run("terraform apply")
    assert refused.exit_code == 77
    project.run(refused.stderr.splitlines()[-1]).ok()
    project.run("terraform apply").ok()


def test_an_actor_with_no_reads_passes_and_is_told_where_there_are_documents(sandbox, project):
    project.kronicle("track", "runbook.md").ok()
    passed = project.pulse("--json").ok()
    assert (passed.json["reason"], "NOT guarded" in passed.stderr) == ("no-reads", True)
    assert sandbox.project("other").pulse().ok().stderr == ""
