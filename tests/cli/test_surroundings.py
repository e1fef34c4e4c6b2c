"""Commands that start in an odd place."""

import os

import pytest


@pytest.mark.parametrize(
    ("line", "exit_code"),
    [
        ("kronicle pending 2>&-", 0),
        ("kronicle shim status >&- 2>&-", 1),
        ("kronicle put empty - <&-", 0),
        ("kronicle shim ack <&-", 2),
        ("kronicle read runbook.md >&-", 2),
    ],
)
def test_a_closed_stream_is_as_the_null_device(project, line, exit_code):
    project.make_stale()
    done = project.run(line)
    assert (done.exit_code, "internal error" in done.stderr) == (exit_code, False)
    assert project.pulse().exit_code == 77


def test_the_advice_works_in_a_folder_that_has_been_deleted(project):
    project.make_stale()

    def in_deleted_folder(line):
        return project.run(f"mkdir gone && cd gone && rmdir ../gone && {line}")

    assert "has been deleted" in in_deleted_folder("kronicle shim ack --operator").stderr
    refused = in_deleted_folder("kronicle pulse -- git push")
    assert refused.exit_code == 77
    in_deleted_folder(refused.stderr.splitlines()[-1]).ok()
    in_deleted_folder("kronicle pulse -- git push").ok()


def test_a_repository_whose_name_is_not_utf8_is_checked(sandbox, project):
    project.read("runbook.md", KRONICLE_ACTOR="other")
    odd = sandbox.project(os.fsdecode(b"caf\xe9"))
    assert odd.pulse("--json").json["reason"] == "no-reads"
    assert odd.pending() == []
    assert "Rename it" in odd.kronicle("freeze", "--reason", "audit").stderr
