"""The front repeats a pass for as long as nothing that the pass rested on has changed, and no longer."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.gate.test_imports import checked
from tests.support.readonly import read_only
from tests.support.sandbox import RUNBOOK


@pytest.fixture
def cleared(project):
    project.kronicle("shim", "install").ok()
    project.read("runbook.md")
    assert answer(project) == "front"
    return project


def answer(project, *argv):
    names, exit_code = checked(project, *argv)
    return "refused" if exit_code == 77 else "in full" if "sqlite3" in names else "front"


def test_it_holds_in_every_folder_of_the_project_and_in_no_other(sandbox, cleared):
    cleared.write("infra/main.tf", "")
    assert answer(cleared, "git", "-C", "infra", "push") == "front"
    other = sandbox.project("other")
    assert [answer(cleared, "git", "-C", other.path, "push") for _ in range(2)] == ["in full", "front"]


def test_another_agents_reads_and_the_versions_that_they_chain_leave_it(cleared):
    for text in ("One.\n", "Two.\n"):
        cleared.write("other.md", text)
        cleared.read("other.md", "runbook.md", KRONICLE_ACTOR="agent-b")
        assert answer(cleared) == "front"


@pytest.mark.parametrize("event", ["put notes runbook.md", "checkpoint", "freeze --reason x --commands helm"])
def test_any_other_event_voids_it(cleared, event):
    cleared.kronicle(*event.split(), KRONICLE_ACTOR="agent-b").ok()
    assert answer(cleared) == "in full"


def test_a_change_of_the_same_size_and_time_voids_it(cleared):
    path = cleared.path / "runbook.md"
    before = path.stat()
    cleared.edit("runbook.md", "prod-a", "prod-b")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert answer(cleared) == "refused"


def test_a_read_in_one_project_voids_the_actors_clearance_in_another(sandbox, cleared):
    sandbox.project("other").make_stale()
    assert answer(cleared) == "in full"
    assert "in another project" in cleared.pulse("--", "git", "push").ok().stderr


def test_a_row_that_is_changed_behind_the_stores_back_is_found(sandbox, cleared):
    with closing(sqlite3.connect(sandbox.data / "ledger.sqlite3")) as database, database:
        database.execute("UPDATE reads SET settled = 'x'")
    assert answer(cleared) == "refused"


def test_an_older_copy_of_the_database_is_found(sandbox, cleared):
    database = sandbox.data / "ledger.sqlite3"
    shutil.copy2(database, sandbox.root / "older")
    cleared.read("runbook.md")
    assert answer(cleared) == "front"
    shutil.copy2(sandbox.root / "older", database)
    assert answer(cleared) == "refused"


def test_a_writer_that_is_killed_as_it_commits_voids_it(sandbox, cleared):
    script = (
        "import os; from kronicle_shims.entry import main; from kronicle_shims.store.sqlite import SqliteStore;"
        "SqliteStore._promise = lambda *_: os._exit(9); main()"
    )
    assert cleared.run([sys.executable, "-c", script, "freeze", "--reason", "incident"]).exit_code == 9
    assert answer(cleared) == "refused"


def test_spoiled_files_of_its_own_only_cost_time(sandbox, cleared):
    for path in (sandbox.data / "clearances").iterdir():
        path.write_bytes(path.read_bytes()[:40] + b"\xff")
    assert [answer(cleared) for _ in range(2)] == ["in full", "front"]


@pytest.mark.parametrize("flags", ["--all-readers", "--pending-actor agent-a"])
def test_a_caller_that_answers_for_others_never_uses_one(cleared, flags):
    cleared.kronicle("shim", "install", *flags.split()).ok()
    assert [answer(cleared) for _ in range(2)] == ["in full"] * 2


def test_a_caller_without_identity_never_uses_one(sandbox, cleared):
    del sandbox.env["KRONICLE_ACTOR"]
    cleared.read("runbook.md")
    assert [answer(cleared) for _ in range(2)] == ["in full"] * 2


def test_a_revert_after_a_refusal_is_chained(cleared):
    cleared.edit("runbook.md", "prod-a", "prod-b")
    assert answer(cleared) == "refused"
    cleared.write("runbook.md", RUNBOOK)
    assert [answer(cleared) for _ in range(2)] == ["in full", "front"]


def test_a_sandbox_that_cannot_write_uses_one_and_cannot_renew_it(sandbox, cleared):
    launcher = sandbox.shims / ".kronicle/launch.py"
    line = read_only(sandbox.data, f"{sys.executable} -I -S -X importtime {launcher} check shim git push")

    def in_the_sandbox():
        result = cleared.run(line)
        return result.exit_code, "sqlite3" in result.stderr

    assert in_the_sandbox() == (76, False)
    cleared.edit("runbook.md", "go to", "go\nto")
    assert [in_the_sandbox() for _ in range(2)] == [(76, True)] * 2
