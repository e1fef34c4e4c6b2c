"""The gate's verdict on a derived note rests on rows of the blocks table, so it checks them."""

import pytest

from kronicle_shims.ledger import blocks, stored_documents
from kronicle_shims.store.workspace import Workspace
from tests.support.database import sql

SOURCE, NOTE = "content = 'Use db-1.'", "content = 'Migrate db-1 first.'"


@pytest.mark.parametrize(
    "damage",
    [
        f"UPDATE blocks SET status = 'live' WHERE {SOURCE}",
        f"UPDATE blocks SET heading_path = 'junk' WHERE {SOURCE}",
        f"UPDATE blocks SET doc_id = 'junk' WHERE {SOURCE}",
        f"UPDATE blocks SET content = 'Use db-2.' WHERE {SOURCE}",
        f"DELETE FROM blocks WHERE {SOURCE}",
        f"UPDATE blocks SET derived_from = '' WHERE {NOTE}",
        f"UPDATE blocks SET derived_from = 'junk' WHERE {NOTE}",
        f"DELETE FROM blocks WHERE {NOTE}",
    ],
)
def test_no_edited_row_lets_the_reader_of_a_stale_note_pass(sandbox, project, damage):
    project.kronicle("put", "source", "-", "--actor", "writer", input="Use db-1.").ok()
    with Workspace(str(sandbox.data)) as workspace:
        [source] = blocks.select(workspace.local, SOURCE)
        named = [{"block_id": source.block_id, "content_hash": source.content_hash}]
        stored_documents.put(
            workspace, stored_documents.Put("note", "Migrate db-1 first.", derived_from=named), "agent-a"
        )
    project.kronicle("put", "source", "-", "--actor", "writer", input="Use db-2.").ok()
    assert project.pulse("--json").json["reason"] == "pending"
    sql(sandbox, damage)
    assert project.pulse("--json").json["reason"] == "store-damaged"
