import signal
import subprocess

import pytest

from tests.support.sandbox import KRONICLE


def test_an_agent_without_hooks_is_guarded_and_then_blocks_nobody(project):
    project.add_origin()
    project.write("AGENTS.md", "One.\n")
    agent = "echo Two. > AGENTS.md; git push; echo $?; kronicle read --pending >&2; git push -q; echo $?"
    path = f"{project.sandbox.bin}:/usr/bin:/bin"
    result = project.kronicle("run", "--", "sh", "-c", f"{agent}; echo Three. > AGENTS.md; exit 5", PATH=path)
    assert (result.exit_code, result.stdout) == (5, "77\n0\n")
    project.run("git push", KRONICLE_ACTOR=None).ok()


def test_each_run_is_a_new_actor_unless_it_is_named(project):
    names = [
        project.kronicle("run", *words, "sh", "-c", "echo $KRONICLE_ACTOR").stdout
        for words in ([], [], ["--actor=b"])
    ]
    assert len({*names, "agent-a\n"}) == 4 and names[2] == "b\n"


@pytest.mark.parametrize(
    ("name", "code"), [("no-such-agent", 127), ("runbook.md", 127), ("./runbook.md", 126)]
)
def test_a_command_that_cannot_start_exits_as_in_a_shell(project, name, code):
    assert project.kronicle("run", "--", name).exit_code == code


def test_a_signal_reaches_the_agent_and_its_death_reaches_the_caller(project):
    argv = [KRONICLE, "run", "--", "sh", "-c", "echo up; exec sleep 60"]
    with subprocess.Popen(argv, cwd=project.path, env=project.sandbox.env, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.stdout.read() == b""
    assert process.returncode == -signal.SIGTERM
