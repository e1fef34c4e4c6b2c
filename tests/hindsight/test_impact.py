import pytest

from kronicle_shims.front.identity import Caller
from kronicle_shims.ledger import file_text, tracked_files
from kronicle_shims.ledger.readers import actors, record_read
from kronicle_shims.memory.session import Session
from kronicle_shims.memory.write import put
from kronicle_shims.store.workspace import Workspace
from tests.support.database import sql, stored_bytes
from tests.support.host_payloads import Claude
from tests.support.readonly import read_only
from tests.support.sandbox import RUNBOOK

EDITED = RUNBOOK.replace("prod-a", "prod-b")
CHAINED = {"seq", "read", "current", "derived_notes", "resolve"}  # A draft is not in the chain.


def impact(project, name, text=None):
    words = () if text is None else ("--with", "-")
    return project.kronicle("impact", name, "--json", *words, input=text or "").ok().json


def effects(found):
    return {actor["actor_id"]: actor["effect"] for actor in found["actors"]}


def show(project, actor, **how):
    with Workspace(str(project.sandbox.data)) as workspace:
        source = file_text.load(str(project.path / "runbook.md"), workspace.key)
        document = tracked_files.track(workspace.local, source, actor)
        record_read.record(workspace.local, actor, [record_read.Shown(document, source, **how)], via="read")


@pytest.mark.parametrize(
    ("text", "stopped"),
    [
        (EDITED, {"agent-a", "target"}),
        (RUNBOOK + "\nNo deploys today.\n", {"agent-a"}),
        (RUNBOOK.replace("\n\nRun `deploy undo`.", ""), {"agent-a", "rollback"}),
        (RUNBOOK.replace("\n", "\r\n") + "\r\n", set()),
    ],
)
def test_it_foretells_exactly_what_the_gate_then_shows_each_reader(project, text, stopped):
    project.read("runbook.md")
    show(project, "target", ordinals=[2])
    show(project, "rollback", ordinals=[4])
    found = impact(project, "runbook.md", text)
    assert (set(effects(found)), found["unaffected_count"]) == (stopped, 3 - len(stopped))
    project.write("runbook.md", text)
    assert impact(project, "runbook.md") == found
    foretold = {actor["actor_id"]: actor["pending"] for actor in found["actors"]}
    for actor in ("agent-a", "target", "rollback"):
        shown = project.pending("--actor", actor)
        assert [{name: each[name] for name in each.keys() - CHAINED} for each in shown] == foretold.get(
            actor, []
        )


def test_no_view_writes_anything_or_needs_to(sandbox, project):
    project.make_stale()
    project.pulse()
    project.edit("runbook.md", "prod-b", "prod-c")
    project.write("draft.md", "Other.\n")
    before = stored_bytes(sandbox)
    looks = (
        "impact runbook.md",
        "impact runbook.md --with draft.md",
        "why",
        "timeline",
        "history runbook.md",
    )
    line = " && ".join(f"kronicle {words}" for words in (*looks, "report --out r.html"))
    shown = project.run(line).ok().stdout
    assert stored_bytes(sandbox) == before and "prod-c" in (project.path / "runbook.md").read_text()
    assert project.run(read_only(sandbox.data, line)).ok().stdout == shown


def test_an_ended_actor_is_left_out_and_an_advisory_one_is_only_warned(sandbox, project):
    project.read("runbook.md")
    show(project, "advised", advisory=True)
    with Workspace(str(sandbox.data)) as workspace, workspace.local.writing():
        actor = actors.get(workspace.local, "agent-a")
        actor.ended = 1
        actors.save(workspace.local, actor)
    assert effects(impact(project, "runbook.md", EDITED)) == {"advised": "warned"}


def test_a_reader_in_another_worktree_is_stopped_once_it_is_merged(sandbox, project):
    project.run("git worktree add -q ../tree && cd ../tree && kronicle read runbook.md").ok()
    sandbox.project("other").read("runbook.md", KRONICLE_ACTOR="elsewhere")
    assert effects(impact(project, "runbook.md", EDITED)) == {"agent-a": "stopped-once-merged"}


def test_a_reader_through_a_link_and_a_deletion_count(project):
    project.run("ln -s runbook.md link.md && kronicle read link.md && rm runbook.md").ok()
    [actor] = impact(project, "runbook.md")["actors"]
    assert [change["change"] for change in actor["pending"]] == ["missing"]


def test_a_stored_document_stops_its_readers_and_those_of_notes_derived_from_it(sandbox, project):
    project.kronicle("put", "policy", "-", input="Use prod-a.\n\nBe kind.").ok()
    [(block_id, content_hash)] = sql(sandbox, "SELECT block_id, content_hash FROM blocks WHERE ordinal = 0")
    with Workspace(str(sandbox.data)) as workspace:
        session = Session(workspace, Caller(["noter"]), str(project.path))
        origin = [{"block_id": block_id, "content_hash": content_hash}]
        put.put_document(session, "note", "Note", "We deploy to a.", derived_from=origin)
    assert set(effects(impact(project, "policy", "Use prod-b.\n\nBe kind."))) == {"agent-a", "noter"}
    assert set(effects(impact(project, "policy", "Use prod-a.\n\nBe quick."))) == {"agent-a"}


def test_a_fact_goes_by_its_key_and_a_name_that_is_nothing_is_pointed_out(project):
    project.kronicle("remember", "The primary is db-1", "--source", "me", "--key", "db").ok()
    found, slip = (impact(project, name, "The primary is db-2") for name in ("db", "bd"))
    assert (effects(found), found["notices"]) == ({"agent-a": "stopped"}, [])
    assert slip["actors"] == [] and "new file" in slip["notices"][0]


def test_a_new_instruction_file_stops_the_sessions_that_would_load_it(project):
    project.kronicle("shim", "install", "--commands", "git").ok()
    Claude(project).start()
    [actor] = impact(project, "CLAUDE.local.md", "Never push.\n")["actors"]
    assert actor["actor_id"].startswith("claude:") and impact(project, "notes.md", "Hi.\n")["actors"] == []


@pytest.mark.parametrize(("front_matter", "stops"), [("", True), ("---\npaths:\n  - src/**\n---\n", False)])
def test_a_new_rule_file_stops_a_session_unless_it_names_paths(project, front_matter, stops):
    project.kronicle("shim", "install", "--commands", "git").ok()
    claude = Claude(project)
    claude.start()
    name, text = ".claude/rules/push.md", front_matter + "Never push.\n"
    foretold = effects(impact(project, name, text))
    assert foretold == ({"claude:s1": "stopped"} if stops else {})
    project.write(name, text)
    assert effects(impact(project, name)) == foretold
    assert claude.is_refused() == stops


@pytest.mark.parametrize(
    "words", [("nothing.md",), (".",), ("runbook.md", "--with", "nothing"), ("runbook.md", "--with", "bin")]
)
def test_bad_input_is_one_line(project, words):
    project.read("runbook.md")
    project.write("bin", b"\0\1")
    result = project.kronicle("impact", *words)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1) and "internal" not in result.stderr
