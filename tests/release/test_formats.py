"""What a release stored opens, whole, in every later one."""

from pathlib import Path

import pytest

from kronicle_shims.store.schema import FORMAT_VERSION
from tests.support.database import connect


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_each_format_verifies_and_keeps_its_verdicts(sandbox, project, version):
    sandbox.data.mkdir(parents=True)
    (sandbox.data / "redaction.key").write_text("00" * 32)
    with connect(sandbox) as database:
        database.executescript((Path(__file__).parent / f"format-{version}.sql").read_text())
    report = project.kronicle("verify-chain", "--json").ok().json
    assert [checkpoint["ok"] for checkpoint in report["checkpoints"]] == [True]
    reasons = {
        actor: project.pulse("--json", "--actor", actor, "--", "git", "push").json["reason"]
        for actor in ("stale", "fresh", "partial", "waived")
    }
    assert reasons == {"stale": "pending", "fresh": "clear", "partial": "clear", "waived": "clear"}
    assert (
        project.pulse("--json", "--actor", "fresh", "--", "helm", "uninstall", "x").json["reason"] == "frozen"
    )
