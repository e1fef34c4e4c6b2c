import re

import pytest

from kronicle_shims.gate.context import Context
from kronicle_shims.health import doctor
from kronicle_shims.ledger.integrity.progress import silent
from tests.support.database import sql, stored_bytes


def flagged(project, status="fail", *words, **env):
    result = project.kronicle("doctor", "--json", *words, **env)
    findings = result.json["findings"]
    assert result.exit_code == any(finding["status"] == "fail" for finding in findings)
    assert all(finding["fix"] for finding in findings if finding["status"] != "ok")
    return {finding["check"]: finding for finding in findings if finding["status"] == status}


def test_a_healthy_install_passes_and_nothing_is_written(used):
    used.kronicle("shim", "install", "--git-hook").ok()
    used.kronicle("recall", "deploys").ok()
    before = stored_bytes(used.sandbox)
    passed = flagged(used, "ok", "--full")
    assert {"file-modes", "sqlite", "chain", "checkpoints", "search-index", "shims"} <= passed.keys()
    assert "fail" not in used.kronicle("doctor").ok().stdout.replace(str(used.sandbox.root), "")
    assert stored_bytes(used.sandbox) == before


def test_a_missing_store_is_a_finding_and_is_not_created(project):
    assert "shim install" in flagged(project)["store"]["fix"]
    assert not project.sandbox.data.exists()


def test_no_reads_and_no_shims_are_only_warnings(used):
    assert "No reads recorded" in flagged(used, "warn", KRONICLE_ACTOR="new")["reads"]["message"]
    assert flagged(used, KRONICLE_ACTOR="new") == {}


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        ("UPDATE events SET nonce = '00' WHERE seq = 3", "chain"),
        ("DELETE FROM blocks", "tables"),
        ("DELETE FROM reads", "read-digests"),
        ("INSERT INTO checkpoints VALUES ('c', 1, '{}')", "checkpoints"),
    ],
)
def test_each_kind_of_damage_has_its_finding(used, damage, check):
    sql(used.sandbox, damage)
    assert list(flagged(used)) == [check]


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("ledger.sqlite3", "store"),
        ("redaction.key", "keys"),
        ("signing.key", "keys"),
        ("shims/git", "shims"),
        ("shims/.kronicle/settings.json", "shims"),
    ],
)
def test_a_file_of_rubbish_is_a_finding(used, name, check):
    used.kronicle("shim", "install").ok()
    (used.sandbox.data / name).write_text("rubbish " * 100)
    assert check in flagged(used)


def test_the_fix_for_an_exposed_file_works_as_printed(used):
    (used.sandbox.data / "redaction.key").chmod(0o644)
    used.run(re.search("`(.*)`", flagged(used)["file-modes"]["fix"])[1]).ok()
    assert flagged(used) == {}


def test_what_a_killed_backup_left_is_a_warning(used):
    (used.sandbox.data / ".staging-x").mkdir()
    assert ".staging-x" in flagged(used, "warn")["leftovers"]["fix"]


def test_the_old_events_of_a_long_chain_are_checked_only_with_full(used, monkeypatch):
    monkeypatch.setattr(doctor, "_QUICK_EVENTS", 3)
    sql(used.sandbox, "UPDATE events SET nonce = '00' WHERE seq = 3")
    context = Context(str(used.path), data_dir=str(used.sandbox.data))
    quick, full = (
        {finding.check: finding for finding in doctor.examine(context, full=full, progress=silent)}["chain"]
        for full in (False, True)
    )
    assert (quick.status, full.status) == ("ok", "fail") and "--full" in quick.message


def test_a_fix_is_one_that_works_for_the_worst_of_the_damage(used):
    sql(used.sandbox, "DELETE FROM events WHERE seq = 10")
    assert all("--accept-loss" in finding["fix"] for finding in flagged(used).values())
    sql(used.sandbox, "DELETE FROM events WHERE seq = 1")
    found = flagged(used)
    assert len(found) > 1 and all("backup restore" in finding["fix"] for finding in found.values())
