import io
import json
import os

import pytest

from kronicle_shims.errors import Refused
from kronicle_shims.ledger import decisions
from kronicle_shims.ledger.transfer import cipher
from kronicle_shims.mcp import tokens
from tests.support.database import sql, stored_bytes
from tests.support.ledgers import verdicts, with_stale_and_fresh_readers
from tests.support.sandbox import Project, Sandbox

PASSPHRASE = "correct horse"


@pytest.fixture
def used(project):
    project.sandbox.env["KRONICLE_BACKUP_PASSPHRASE"] = PASSPHRASE
    return with_stale_and_fresh_readers(project)


@pytest.fixture
def backup(used):
    used.kronicle("backup", "create", "--out", "../backup").ok()
    return used.sandbox.root / "backup"


def test_a_restore_on_a_new_machine_brings_reads_keys_tokens_and_settings(used, tmp_path):
    used.kronicle("shim", "install", "--mode", "warn", "--data-dir", used.sandbox.data).ok()
    used.run("kronicle checkpoint && kronicle recall rollback --actor other; kronicle pulse").ok()
    tokens.create_first(str(used.sandbox.data))
    made = used.kronicle("backup", "create", "--out", "b", "--json").ok().json
    assert not any("search" in name or "cache" in name for name in made["files"])
    assert b"prod-a" not in (used.path / "b").read_bytes()

    new = Project(Sandbox(tmp_path / "new"), used.path)
    new.kronicle("backup", "restore", "b", KRONICLE_BACKUP_PASSPHRASE=PASSPHRASE).ok()
    for name in set(made["files"]) - {"ledger.sqlite3"}:
        assert (new.sandbox.data / name).read_bytes() == (used.sandbox.data / name).read_bytes()
    assert len(tokens.listed(str(new.sandbox.data))) == 1 and tokens.FIRST in made["files"]
    settings = json.loads((new.sandbox.shims / ".kronicle/settings.json").read_text())
    assert (settings["mode"], settings["data_dir"]) == ("warn", str(new.sandbox.data))
    assert verdicts(new) == ["pending", "clear"]
    new.run("kronicle shim install && kronicle doctor --full").ok()


def test_a_damaged_store_is_replaced_by_moving_it_aside_and_restoring(used, backup):
    used.read("runbook.md", KRONICLE_ACTOR="agent-c")
    (used.sandbox.data / "ledger.sqlite3").write_text("rubbish " * 100)
    assert "backup restore" in used.kronicle("rebuild").stderr
    used.run(f"mv {used.sandbox.data}/ledger.sqlite3* ..").ok()
    assert verdicts(used) == ["store-gone"] * 2
    used.kronicle("backup", "restore", backup).ok()
    assert verdicts(used) == ["pending", "clear"]


@pytest.mark.parametrize("name", ["ledger.sqlite3", "ledger.sqlite3-wal", "redaction.key"])
def test_restore_never_overwrites(used, backup, name):
    there = used.write(f"elsewhere/{name}", "mine")
    assert used.kronicle("backup", "restore", backup, "--data-dir", "elsewhere").exit_code
    assert list(there.parent.iterdir()) == [there] and there.read_text() == "mine"


def test_a_restore_into_a_side_folder_does_not_redirect_the_user(used):
    used.kronicle("shim", "install").ok()
    used.kronicle("backup", "create", "--out", "b").ok()
    before = stored_bytes(used.sandbox)
    used.kronicle("backup", "restore", "b", "--data-dir", "side").ok()
    assert stored_bytes(used.sandbox) == before


def test_a_wrong_passphrase_or_a_changed_byte_is_refused_and_leaves_nothing(used, backup):
    used.kronicle("backup", "verify", backup).ok()
    wrong = used.kronicle("backup", "restore", backup, "--data-dir", "new", KRONICLE_BACKUP_PASSPHRASE="x")
    assert wrong.exit_code == 1 and "passphrase is wrong" in wrong.stderr
    data = bytearray(backup.read_bytes())
    data[-20] ^= 1
    backup.write_bytes(data)
    assert used.kronicle("backup", "verify", backup).exit_code == 1
    assert used.kronicle("backup", "restore", backup, "--data-dir", "new").exit_code == 1
    assert not (used.path / "new").exists()


def test_chunks_cannot_be_dropped_swapped_or_added():
    def opened(*parts):
        return cipher.Decrypting(io.BytesIO(b"".join(parts)), PASSPHRASE, "b").readall()

    plain, file = os.urandom(2 * cipher.CHUNK), io.BytesIO()
    encrypting = cipher.Encrypting(file, PASSPHRASE)
    encrypting.write(plain)
    encrypting.finish()
    file.seek(0)
    sizes = (len(cipher.HEADER) + cipher.SALT, *[cipher.CHUNK + cipher.TAG] * 3)
    head, one, two, last = map(file.read, sizes)
    assert opened(head, one, two, last) == plain
    for parts in ((one, two), (one, last), (two, one, last), (one, two, last, b"x"), ()):
        with pytest.raises(Refused):
            opened(head, *parts)


def test_a_backup_taken_while_another_process_writes_verifies(used):
    writer = "n=0; until [ -e done ]; do n=$((n+1)); echo $n | kronicle put busy - || exit; done"
    used.run(f"({writer}) & kronicle backup create --out b; made=$?; touch done; wait $! && exit $made").ok()
    used.kronicle("backup", "verify", "b").ok()


def test_a_damaged_store_does_not_replace_a_good_backup(used, backup):
    before = backup.read_bytes()
    sql(used.sandbox, "DELETE FROM reads")
    assert used.kronicle("backup", "create", "--out", backup).exit_code == 1
    assert backup.read_bytes() == before


def test_without_a_terminal_or_the_variable_it_says_which_to_set(used):
    result = used.kronicle("backup", "create", "--out", "b", KRONICLE_BACKUP_PASSPHRASE=None)
    assert result.exit_code == 2 and "KRONICLE_BACKUP_PASSPHRASE" in result.stderr


def test_a_restore_fills_the_empty_store_that_an_install_made(used, backup, tmp_path):
    new = Project(Sandbox(tmp_path / "new"), used.path)
    new.sandbox.fake("terraform")
    new.run("kronicle shim install && terraform apply").ok()
    key = new.sandbox.data / "redaction.key"
    own = key.read_bytes()
    assert new.kronicle("backup", "restore", backup, KRONICLE_BACKUP_PASSPHRASE="wrong").exit_code == 1
    assert key.read_bytes() == own
    new.kronicle("backup", "restore", backup, KRONICLE_BACKUP_PASSPHRASE=PASSPHRASE).ok()
    assert new.run("terraform apply").exit_code == 77 and verdicts(new) == ["pending", "clear"]
    assert key.read_bytes() == (used.sandbox.data / key.name).read_bytes()
    assert key.with_name("redaction.key.replaced").read_bytes() == own
    new.kronicle("doctor", "--full").ok()


def test_a_restore_leaves_a_store_that_was_used_as_it_is(used, backup):
    before = stored_bytes(used.sandbox)
    result = used.kronicle("backup", "restore", backup)
    assert result.exit_code == 1 and "never overwritten" in result.stderr
    assert stored_bytes(used.sandbox) == before


def test_every_file_that_a_busy_install_writes_is_backed_up_or_can_be_lost(used):
    home = used.sandbox.home
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"hooks": {}}')
    used.kronicle("shim", "install", "--data-dir", used.sandbox.data).ok()
    used.run("kronicle setup claude && kronicle checkpoint && kronicle recall deploys").ok()
    tokens.create_first(str(used.sandbox.data))
    used.pulse()
    made = used.kronicle("backup", "create", "--out", "b", "--json").ok().json
    written = {path.name for path in used.sandbox.data.iterdir()}
    kept = {name.partition("/")[0] for name in made["files"]}
    assert written - kept <= {"commits", "cache", "calls", "clearances", "search.sqlite3", "shims"}
    assert {path.name for path in (home / ".config/kronicle").iterdir()} == {"config.json", "setup.json"}
    assert made["settings"] == ["config.json", "setup.json", "shims.json"]


def test_a_restore_keeps_both_sides_decisions_of_the_same_day(used, tmp_path):
    used.pulse()
    used.kronicle("backup", "create", "--out", "b").ok()
    new = Project(Sandbox(tmp_path / "new"), used.path)
    new.run("kronicle shim install && kronicle pulse").ok()
    new.kronicle("backup", "restore", "b", KRONICLE_BACKUP_PASSPHRASE=PASSPHRASE).ok()
    assert [each.decision for each in decisions.recent(str(new.sandbox.data))] == ["allow", "deny"]
