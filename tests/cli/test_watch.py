import contextlib
import subprocess

from tests.support.database import chained
from tests.support.sandbox import KRONICLE


@contextlib.contextmanager
def watching(project, *paths):
    argv = [KRONICLE, "watch", *paths]
    with subprocess.Popen(
        argv, cwd=project.path, env=project.sandbox.env, stdout=subprocess.PIPE, text=True
    ) as watch:
        try:
            yield watch.stdout.readline
        finally:
            watch.terminate()


def test_watch_chains_an_edit_a_move_and_a_removal(sandbox, project):
    with watching(project, "runbook.md") as next_line:
        assert next_line().startswith("revision 1")
        project.edit("runbook.md", "prod-a", "prod-b")
        assert next_line().startswith("revision 2")
        project.run("mkdir docs && mv runbook.md docs/deploy.md").ok()
        assert next_line().startswith("renamed")
        project.run("rm docs/deploy.md").ok()
        assert next_line().startswith("missing")
    events = chained(sandbox, "document.%")
    assert [event["event_type"].split(".")[1] for event in events] == ["put", "put", "renamed", "missing"]
    assert len({event["payload"]["doc_id"] for event in events}) == 1


def test_a_watcher_clears_nothing_and_a_moved_file_is_still_pending(project):
    project.read("runbook.md")
    project.write("new.md", "Text.\n")
    with watching(project, ".") as next_line:
        assert "new.md" in next_line()
        project.run("mv runbook.md moved.md").ok()
        assert next_line().startswith("renamed")
    assert [item["change"] for item in project.pending()] == ["missing"]


def test_list_names_instruction_files_and_tracked_files_and_writes_nothing(sandbox, project):
    project.read("runbook.md")
    project.write("CLAUDE.md", "Be careful.\n")
    before = chained(sandbox)
    listed = project.kronicle("watch", "--list", "--json").ok().json["paths"]
    assert listed == [str(project.path / "CLAUDE.md"), str(project.path / "runbook.md")]
    assert chained(sandbox) == before
