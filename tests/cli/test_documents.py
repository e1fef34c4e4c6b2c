"""put, track, untrack and read."""

import os
import stat

import pytest

from tests.support.database import chained, stored_bytes

TOKEN = "ghp_" + "a1B2" * 9
TEXT = "# Café\n\nDéploy to “prod-a” – twice.\n"


def test_a_put_chains_its_events_in_order_and_an_identical_one_none(sandbox, project):
    project.kronicle("put", "deploy", "runbook.md").ok()
    first = len(chained(sandbox))
    assert project.kronicle("put", "deploy", "runbook.md", "--json").json["events"] == 0
    project.kronicle(
        "put", "deploy", "-", input="# Deploy\n\n## Target\n\nDeploys go to prod-b first.\n"
    ).ok()
    assert [event["event_type"] for event in chained(sandbox)[first:]] == [
        *("document.put", "block.created", "block.superseded", "block.tombstoned", "block.tombstoned")
    ]


def test_a_put_is_its_authors_read_and_pending_for_other_readers(project):
    project.kronicle("put", "deploy", "runbook.md").ok()
    project.edit("runbook.md", "prod-a", "prod-b")
    assert project.pulse().exit_code == 0
    project.kronicle("put", "deploy", "runbook.md", "--actor", "agent-b").ok()
    assert [project.pulse().exit_code, project.pulse("--actor", "agent-b").exit_code] == [77, 0]
    assert "prod-b" in project.read("deploy").stdout
    assert project.pulse().exit_code == 0


def test_bind_git_records_the_commit_and_the_blob(sandbox, project):
    project.kronicle("put", "deploy", "runbook.md", "--bind-git").ok()
    bound = chained(sandbox, "document.put")[0]["payload"]["source"]["git"]
    assert [bound["commit"], bound["blob_sha"]] == project.run(
        "git rev-parse HEAD HEAD:runbook.md"
    ).stdout.split()


def test_tracking_is_no_read_and_untracking_ends_all_reads(project):
    project.make_stale()
    project.kronicle("track", ".").ok()
    assert project.pulse().exit_code == 77
    project.kronicle("untrack", "runbook.md").ok()
    assert project.pulse().ok().stderr == ""
    assert project.kronicle("untrack", "runbook.md").exit_code == 2


def test_put_refuses_a_secret_by_detector_and_line(sandbox, project):
    project.write("keys.md", f"# Keys\n\nUse {TOKEN} here.\n")
    refused = project.kronicle("put", "keys", "keys.md")
    assert (refused.exit_code, "line 3" in refused.stderr, TOKEN in refused.stderr) == (1, True, False)
    assert chained(sandbox) == []
    project.kronicle("put", "keys", "keys.md", "--redact-secrets").ok()
    assert "[REDACTED:" in project.read("keys").stdout


def test_a_tracked_secret_is_never_stored_and_its_change_is_a_change(sandbox, project):
    project.write("keys.md", f"Use {TOKEN} here.\n")
    shown = project.read("keys.md").stdout
    project.edit("keys.md", "a1B2 here", "c3D4 here")
    refused = project.pulse()
    assert refused.exit_code == 77
    shown += refused.stderr + project.read("--pending").stdout
    assert TOKEN[:20] not in shown
    assert not any(TOKEN[:20].encode() in data for data in stored_bytes(sandbox).values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_behaves_the_same_however_it_was_saved(project, encoding):
    name = "mon équipe/run book.md"
    project.write(name, TEXT.replace("\n", "\r\n").encode(encoding))
    assert project.read(name).stdout == TEXT
    project.write(name, TEXT)
    assert project.pending() == []
    project.write(name, TEXT.replace("Déploy", "Dèploy").encode(encoding))
    assert [item["diff"] for item in project.pending()] == ["[-Déploy-]{+Dèploy+} to “prod-a” – twice."]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("read absent.md", "does not exist"),
        ("track new.md absent.md", "does not exist"),
        ("read new.md picture.png", "binary"),
        ("put big big.md", "16 MiB"),
        ("put Bad/Slug runbook.md", "not a valid slug"),
        ("put notes .", "not a regular file"),
        ("read", "--pending"),
        ("read new.md --actor ''", "actor"),
        ("pulse --mode maybe", "--mode"),
        ("pulse --store nonsense", "postgresql://"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(sandbox, project, command, cause):
    project.read("runbook.md")
    project.write("new.md", "Text.\n")
    project.write("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    os.truncate(project.write("big.md", "x"), 17 << 20)
    before = stored_bytes(sandbox)
    result = project.run(f"kronicle {command}")
    assert (result.exit_code, result.stderr.count("\n"), cause in result.stderr) == (2, 1, True)
    assert stored_bytes(sandbox) == before


def test_the_store_is_private(sandbox, project):
    project.run("umask 0 && kronicle read runbook.md && kronicle pulse").ok()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [sandbox.data, *sandbox.data.rglob("*")]}
    assert modes == {0o600, 0o700}


def test_the_flag_wins_over_the_variable_and_that_over_the_config(sandbox, project):
    folders = [sandbox.root / name for name in ("flag", "variable", "config")]
    project.kronicle("shim", "install", "--data-dir", folders[2]).ok()
    project.read("runbook.md", "--data-dir", folders[0], "--actor", "flag", KRONICLE_DATA_DIR=folders[1])
    project.read("runbook.md", "--actor", "variable", KRONICLE_DATA_DIR=folders[1])
    project.read("runbook.md", "--actor", "config")
    for folder in folders:
        assert project.pulse("--json", "--data-dir", folder, "--actor", folder.name).json["reason"] == "clear"


def test_a_kronicle_lite_folder_is_left_alone(project):
    folder = project.write("lite/kronicle.db", b"SQLite format 3\0").parent
    result = project.kronicle("read", "runbook.md", "--data-dir", folder)
    assert (result.exit_code, "kronicle import" in result.stderr) == (2, True)
    assert os.listdir(folder) == ["kronicle.db"]


def put(project, text, *flags):
    project.kronicle("put", "notes", "-", *flags, input=text, KRONICLE_ACTOR="ops").ok()


def test_a_stored_document_once_global_binds_its_readers_everywhere(sandbox, project):
    other = sandbox.project("other")
    put(project, "one")
    project.read("notes")
    put(project, "two", "--global")
    assert other.pulse().exit_code == 77
    put(project, "three")
    project.read("notes", KRONICLE_ACTOR="newcomer")
    put(project, "four")
    assert other.pulse(KRONICLE_ACTOR="newcomer").exit_code == 77


def test_a_put_from_another_project_does_not_free_the_first_ones_readers(sandbox, project):
    other = sandbox.project("other")
    put(project, "one")
    project.read("notes")
    put(other, "two")
    project.read("--pending")
    put(other, "three")
    assert project.pulse().exit_code == 77


def test_a_caller_that_answers_for_several_readers_pages_through_a_change_once(project):
    project.write("runbook.md", "".join(f"## Step {n}\n\n{'Go to prod-a. ' * 10}\n\n" for n in range(70)))
    for actor in "abc":
        project.read("runbook.md", KRONICLE_ACTOR=actor)
    project.edit("runbook.md", "prod-a", "prod-b")
    pages = [project.read("--pending", KRONICLE_ACTOR=None).stdout for _ in range(2)]
    assert ["remain" in page for page in pages] == [True, False]
    assert project.pulse(KRONICLE_ACTOR=None).exit_code == 0
