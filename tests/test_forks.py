"""Most tests run `kronicle` in a fork, so a fork must do what a fresh process does."""

import os
import subprocess

import pytest

from tests.support.sandbox import KRONICLE

FRESH = ["env", KRONICLE]


@pytest.mark.parametrize(
    "line", ["--version", "no-such-command", "read é.md", "read missing.md --json", "pulse -- git push"]
)
def test_output_and_exit_code_are_those_of_a_fresh_process(project, line):
    project.make_stale()
    project.write("é.md", "Déployer.\n")
    forked, fresh = (project.run([*start, *line.split()]) for start in ([KRONICLE], FRESH))
    assert (forked.exit_code, forked.stdout) == (fresh.exit_code, fresh.stdout)
    assert forked.stderr.splitlines()[:1] == fresh.stderr.splitlines()[:1]


def test_folder_variables_umask_and_long_input_reach_the_command(project):
    words = ["run", "--", "sh", "-c", 'pwd; echo "$MARK"; umask; cat']
    before = os.umask(0o027)
    try:
        done = project.kronicle(*words, input="x" * 300_000, MARK="here").ok()
    finally:
        os.umask(before)
    assert done.stdout.split() == [str(project.path), "here", "0027", "x" * 300_000]


def test_a_command_that_runs_out_of_time_does_not_disturb_the_next(project):
    os.mkfifo(project.path / "never")
    with pytest.raises(subprocess.TimeoutExpired):
        project.kronicle("import", "--in", "never", timeout=0.5)
    assert "kronicle" in project.kronicle("--version").ok().stdout
