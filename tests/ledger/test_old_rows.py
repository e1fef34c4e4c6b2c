"""Rows that are intact in themselves, but do not prove what is asked of them."""

import pytest

from kronicle_shims.errors import StoreDamaged
from kronicle_shims.ledger import documents, events, file_text, tracked_files
from kronicle_shims.ledger.readers import actors, reads, record_read
from kronicle_shims.store.workspace import Workspace


@pytest.fixture
def workspace(sandbox, project):
    project.read("runbook.md")
    with Workspace(str(sandbox.data)) as opened:
        yield opened


def track(workspace, project):
    source = file_text.load(str(project.path / "runbook.md"), workspace.key)
    return tracked_files.track(workspace.local, source, "b"), source


def test_a_sealed_row_of_an_older_version_is_damage(workspace, project):
    store, (old, _) = workspace.local, track(workspace, project)
    project.write("runbook.md", "# Another text\n")
    assert track(workspace, project)[0].seq > old.seq
    with store.writing():
        store.upsert("documents", (*documents.COLUMNS, "seal"), old.row())
    with pytest.raises(StoreDamaged, match="does not match the chain"):
        documents.by_id(store, old.doc_id)


def test_a_read_of_another_event_at_the_same_place_is_damage(workspace, project):
    store, (document, source) = workspace.local, track(workspace, project)
    other = events.get(store, document.seq).prev_hash
    record_read.record(store, "b", [record_read.Shown(document, source, event_hash=other)], via="read")
    with pytest.raises(StoreDamaged, match="is not the one that b read"):
        reads.of_actor(store, actors.get(store, "b"))


def test_a_read_of_a_part_does_not_meet_required(workspace, project):
    project.write(".kronicle.toml", '[[document]]\npath = "runbook.md"\nrequired = true\n')
    document, source = track(workspace, project)
    record_read.record(workspace.local, "b", [record_read.Shown(document, source, ordinals=[2])], via="read")
    refused = project.pulse(KRONICLE_ACTOR="b")
    assert (refused.exit_code, "required by" in refused.stderr) == (77, True)
