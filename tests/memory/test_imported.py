"""A ledger that kronicle-lite wrote. Its sample export is not ours to ship."""

import os
from pathlib import Path

import pytest

EXPORT = (
    os.environ.get("LITE_EXPORT")
    or Path(__file__).parents[3] / "shared/data/kronicle-lite-export-0.3.0.jsonl"
)
APPLY = ("--", "terraform", "apply")


@pytest.mark.skipif(
    not os.path.exists(EXPORT), reason="name a copy of kronicle-lite's sample export in LITE_EXPORT"
)
def test_an_imported_ledger_is_recalled_verified_and_guarded(project):
    project.kronicle("import", "--in", EXPORT).ok()
    ended = project.kronicle("orient", "--json").ok().json["retractions"]
    assert [each["kind"] for each in ended] == ["tombstone", "supersession"]
    [hit] = project.kronicle("recall", "canary", "--json").ok().json["hits"]
    [old] = project.kronicle("recall", "green", "--include-tombstoned", "--json").ok().json["hits"]
    assert (old["authority"], old["superseded_by"]) == ("never_act", hit["block_id"])
    assert project.kronicle("verify", hit["receipt_id"], "--json").ok().json["status"] == "VERIFIED"
    project.pulse(*APPLY).ok()

    project.kronicle(
        "supersede", hit["block_id"], "Use rolling updates.", "--reason", "r", "--actor", "ops"
    ).ok()
    assert project.kronicle("verify", hit["receipt_id"], "--json").json["status"] == "SUPERSEDED"
    assert project.pulse(*APPLY).exit_code == 77
    project.kronicle("recall", "rolling").ok()
    project.pulse(*APPLY).ok()
    project.kronicle("verify-chain").ok()
