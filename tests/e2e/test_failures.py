"""What the gate does when it cannot do its job."""

import shutil

import pytest

from tests.support.database import connect, sql, stored_bytes
from tests.support.readonly import read_only


@pytest.fixture
def install(sandbox, project):
    calls = sandbox.fake("terraform")
    shims = sandbox.root / "shims"
    sandbox.env["PATH"] = f"{shims}:{sandbox.bin}:/usr/bin:/bin"

    def run(*flags):
        project.kronicle("shim", "install", "--dir", shims, *flags).ok()
        project.read("runbook.md")
        return calls

    return run


def last_decision(project):
    return project.kronicle("shim", "log", "--json").ok().json["decisions"][-1]


def test_warn_mode_shows_the_diff_and_runs(project, install):
    calls = install("--mode", "warn")
    project.edit("runbook.md", "prod-a", "prod-b")
    assert "[-prod-a-]{+prod-b+}" in project.run("terraform apply").ok().stderr
    assert calls() == ["apply"]
    assert last_decision(project)["decision"] == "warn"


DAMAGE = {
    "text edited": "UPDATE events SET body = replace(body, 'prod-a', 'prod-x')",
    "tail removed": "DELETE FROM events WHERE seq = (SELECT max(seq) FROM events)",
    "read deleted": "DELETE FROM reads",
    "actor deleted": "DELETE FROM actors",
    "document deleted": "DELETE FROM documents",
    "table dropped": "DROP TABLE reads",
    "from a newer version": "PRAGMA user_version = 99",
}


@pytest.mark.parametrize("mode", ["deny", "warn"])
@pytest.mark.parametrize("damage", [*DAMAGE, "garbage", "emptied", "older copy"])
def test_a_damaged_store_refuses_in_either_mode(sandbox, project, install, mode, damage):
    calls = install("--mode", mode)
    database = sandbox.data / "ledger.sqlite3"
    older = database.read_bytes()
    project.read("runbook.md", KRONICLE_ACTOR="agent-b")
    if damage in DAMAGE:
        sql(sandbox, DAMAGE[damage])
    else:
        database.write_bytes({"garbage": b"junk" * 5000, "emptied": b"", "older copy": older}[damage])
    refused = project.run("terraform apply")
    assert (refused.exit_code, refused.stderr.count("\n")) == (77, 1)
    assert refused.stderr.startswith("kronicle: did NOT run `terraform apply`")
    project.run("terraform plan").ok()
    assert calls() == ["plan"]
    assert last_decision(project)["reason"] == "store-damaged"


@pytest.mark.parametrize(("mode", "exit_code"), [("deny", 77), ("warn", 0)])
def test_a_store_that_is_gone_is_said_and_no_read_makes_a_new_one(sandbox, project, install, mode, exit_code):
    install("--mode", mode)
    shutil.rmtree(sandbox.data)
    assert project.kronicle("read", "runbook.md").exit_code == 2
    result = project.run("terraform apply")
    assert (result.exit_code, "is gone" in result.stderr) == (exit_code, True)
    assert not sandbox.data.exists()


@pytest.mark.parametrize(("policy", "exit_code"), [("allow", 0), ("deny", 77)])
def test_a_store_that_stays_locked_times_out_aloud(sandbox, project, install, policy, exit_code):
    install("--on-timeout", policy)
    with connect(sandbox) as holder:
        holder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; UPDATE head SET seq = seq;")
        assert project.run("terraform apply").ok().stderr == ""  # A clearance needs no lock.
        shutil.rmtree(sandbox.data / "clearances")
        result = project.run("terraform apply", KRONICLE_SHIM_TIMEOUT="0.5")
    assert result.exit_code == exit_code
    assert "TIMED OUT" in result.stderr
    assert "NOT checked" in result.stderr
    assert last_decision(project)["reason"] == "timed-out"


def test_a_writer_does_not_hold_up_a_check(sandbox, project, install):
    install("--on-timeout", "deny")
    with connect(sandbox) as writer:
        writer.executescript("BEGIN IMMEDIATE; UPDATE head SET seq = seq;")
        assert project.run("terraform apply").ok().stderr == ""
        project.edit("runbook.md", "prod-a", "prod-b")
        assert "[-prod-a-]{+prod-b+}" in project.run("terraform apply").stderr
    assert last_decision(project)["reason"] == "pending"


@pytest.mark.parametrize(("policy", "exit_code"), [("allow", 0), ("deny", 77)])
@pytest.mark.parametrize("launcher", [None, "", "raise RuntimeError('broken')"])
def test_a_missing_or_crashing_kronicle_is_said_and_logged(
    sandbox, project, install, policy, exit_code, launcher
):
    install("--on-error", policy)
    path = sandbox.root / "shims/.kronicle/launch.py"
    path.unlink() if launcher is None else path.write_text(launcher)
    result = project.run("terraform apply")
    assert (result.exit_code, "NOT checked" in result.stderr) == (exit_code, True)
    assert project.run("terraform plan").ok().stderr == ""
    assert (last_decision(project)["reason"], last_decision(project)["decision"]) == ("not-checked", policy)


def test_a_tool_that_is_not_on_path_exits_127(sandbox, project, install):
    install()
    (sandbox.bin / "terraform").unlink()
    assert project.run("terraform apply").exit_code == 127


def break_module(sandbox, module, code):
    launcher = sandbox.root / "shims/.kronicle/launch.py"
    patch = f"import time, kronicle_shims.{module} as m; {code}\ntry:"
    launcher.write_text(launcher.read_text().replace("try:", patch, 1))


@pytest.mark.parametrize("fault", ["lambda *_: 1 / 0", "lambda *_: time.sleep(60)"])
@pytest.mark.parametrize(
    ("module", "name"), [("gate.change", "word_diff"), ("gate.causes.changed", "compare")]
)
def test_a_slow_or_failing_diff_never_becomes_a_pass(sandbox, project, install, module, name, fault):
    install()
    project.edit("runbook.md", "prod-a", "prod-b")
    break_module(sandbox, module, f"m.{name} = {fault}")
    refused = project.run("terraform apply", KRONICLE_SHIM_TIMEOUT="3")
    assert refused.exit_code == 77
    assert "runbook.md" in refused.stderr
    assert "kronicle read --pending" in refused.stderr


@pytest.mark.parametrize("writer_is_open", [False, True])
def test_a_read_only_store_gives_the_same_verdict(sandbox, project, install, writer_is_open):
    install()
    with connect(sandbox) as other:
        if writer_is_open:  # Then the newest rows are still in the -wal file.
            other.execute("SELECT 1 FROM head").fetchall()
        project.write("notes.md", "Use db-1.\n")
        project.read("notes.md")
        assert project.run(read_only(sandbox.data, "terraform apply")).ok().stderr == ""
        project.edit("notes.md", "db-1", "db-2")
        refused = project.run(read_only(sandbox.data, "terraform apply"))
        assert (refused.exit_code, "[-db-1" in refused.stderr) == (77, True)
        read = project.run(read_only(sandbox.data, "kronicle read --pending"))
    assert (read.exit_code, "Use db-2." in read.stdout) == (2, True)
    assert "cannot record this read" in read.stderr
    assert "kronicle setup" in read.stderr


@pytest.mark.parametrize("damage", ["tail removed", "from a newer version"])
@pytest.mark.parametrize(
    "command", ["put notes runbook.md", "read other.md", "pending", "shim ack --operator"]
)
def test_a_command_on_such_a_store_says_one_line_and_changes_nothing(
    sandbox, project, install, damage, command
):
    install()
    project.write("other.md", "Text.\n")
    sql(sandbox, DAMAGE[damage])
    before = stored_bytes(sandbox)
    result = project.run(f"kronicle {command}")
    assert (result.exit_code in (1, 2), result.stderr.count("\n")) == (True, 1)
    assert stored_bytes(sandbox) == before


def test_a_url_given_as_the_data_folder_is_neither_made_nor_shown(sandbox, project):
    url = "postgresql://app:hunter2@127.0.0.1:1/ledger"
    sandbox.fake("terraform")
    project.kronicle("shim", "install").ok()
    for line, code in (("kronicle shim install", 2), ("kronicle read runbook.md", 2), ("terraform apply", 0)):
        done = project.run(line, KRONICLE_DATA_DIR=url)
        assert (done.exit_code, "--store" in done.stderr, "hunter2" in done.stderr) == (code, True, False)
    assert not list(project.path.glob("postgresql*"))
