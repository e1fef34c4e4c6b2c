"""A purge clears nothing, and makes nobody stale."""

import pytest

from kronicle_shims.ledger import stored_documents
from kronicle_shims.store.workspace import Workspace
from tests.support.database import chained
from tests.support.ledgers import verdicts
from tests.support.purges import SECRET, holders, purge, purge_text

B = {"KRONICLE_ACTOR": "agent-b"}
either_kind = pytest.mark.parametrize(
    "purged",
    [lambda project, name: purge_text(project).ok(), lambda project, name: purge(project, name).ok()],
    ids=["text", "document"],
)


def put(project, text, **env):
    project.kronicle("put", "plan", "-", input=text, **env).ok()


def test_two_purged_texts_never_compare_equal(project):
    put(project, "Use marmot.\n")
    put(project, "Use ocelot.\n", **B)
    for text in ("marmot", "ocelot"):
        purge_text(project, text).ok()
    assert verdicts(project) == ["pending", "clear"]


@either_kind
def test_a_reader_of_another_layout_of_the_text_stays_fresh(project, purged):
    project.write("runbook.md", f"Use {SECRET} at\nthe door.\n")
    project.read("runbook.md", **B)
    project.write("runbook.md", f"Use {SECRET} at the door.\n")
    purged(project, "runbook.md")
    assert project.pulse(**B).exit_code == 0
    project.edit("runbook.md", SECRET, "a badge")
    assert project.pulse(**B).exit_code == 77


def test_so_does_a_reader_of_a_stored_document_whose_layouts_get_two_markers(project):
    put(project, "Use the key at\nthe door.\n", **B)
    put(project, "Use the key at the door.\n")
    purge(project, "plan").ok()
    assert verdicts(project) == ["clear", "clear"]


def test_a_change_that_markers_cannot_show_stays_pending(project):
    put(project, "## Steps\n\nGo.\n")
    put(project, "## Steps ##\n\nGo.\n", **B)
    before = verdicts(project)
    purge(project, "plan").ok()
    assert verdicts(project) == before == ["pending", "clear"]


@either_kind
def test_a_reader_that_has_caught_up_in_part_keeps_no_old_text_and_stays_behind(project, purged):
    project.write("runbook.md", f"# A\n\nUse {SECRET} now.\n\n# B\n\nThe herons fly.\n")
    project.read("runbook.md")
    project.write("runbook.md", "# A\n\nUse a badge now.\n\n# B\n\nThe herons swim.\n")
    project.kronicle("recall", "herons").ok()
    purged(project, "runbook.md")
    assert holders(project.sandbox, SECRET) == []
    assert project.pulse().exit_code == 77
    project.kronicle("verify-chain").ok()


@either_kind
def test_a_waiver_stays(leaked, purged):
    leaked.kronicle("shim", "ack", "--operator", "--reason", "fine").ok()
    purged(leaked, "runbook.md")
    assert verdicts(leaked) == ["clear", "clear"]


@either_kind
def test_a_note_that_was_derived_from_the_text_is_as_good_as_before(leaked, purged):
    [source] = (
        e["payload"] for e in chained(leaked.sandbox, "block.created") if SECRET in e["payload"]["content"]
    )
    cited = [{name: source[name] for name in ("block_id", "content_hash")}]
    with Workspace(str(leaked.sandbox.data)) as workspace:
        stored_documents.put(
            workspace, stored_documents.Put("note", "Knock.\n", derived_from=cited), "agent-c"
        )
    reader = {"KRONICLE_ACTOR": "agent-d"}
    leaked.read("note", **reader)
    purged(leaked, "runbook.md")
    assert holders(leaked.sandbox, source["content_hash"]) == []
    assert leaked.pulse(**reader).exit_code == 0
    leaked.edit("runbook.md", SECRET, "a badge")
    assert leaked.pulse(**reader).exit_code == 77


@either_kind
def test_a_reader_of_a_commands_output_stays_fresh_until_that_changes(project, purged):
    project.write("../printed", f"Use {SECRET}.\n")
    define = ("--name", "live", "--command", "cat ../printed", "--max-age", "0", "--operator")
    project.kronicle("track", *define).ok()
    project.read("live")
    assert "the output of live" in purged(project, "live").stderr
    assert holders(project.sandbox, SECRET) == []
    assert project.pulse().exit_code == 0
    project.write("../printed", "Use a badge.\n")
    assert project.pulse().exit_code == 77


def test_a_freeze_whose_reason_was_purged_stands(leaked):
    leaked.kronicle("freeze", "--reason", f"{SECRET} leaked").ok()
    purge_text(leaked).ok()
    assert leaked.pulse("--json", **B).json["reason"] == "frozen"


def test_a_fresh_reader_stays_so_when_its_recall_brings_the_text_back(leaked):
    purge_text(leaked).ok()
    leaked.kronicle("recall", "first", **B).ok()
    assert verdicts(leaked) == ["pending", "clear"]
