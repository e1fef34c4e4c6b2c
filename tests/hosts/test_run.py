import os
import pty
import signal
import subprocess
import sys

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


# Prints each signal that it gets. SIGUSR2 is the last.
LISTENER = """\
import os, signal, sys
signal.alarm(60)  # A lost signal fails the test, and does not hang it.
if sys.argv[1] == "apart":
    os.setpgid(0, 0)
numbers = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}
assert not signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
print("up", flush=True)
while (got := signal.sigwait(numbers)) != signal.SIGUSR2:
    print(got.name, flush=True)
print(*(number.name for number in signal.sigpending()))
"""
AT_A_TERMINAL = (
    "import os, sys; os.login_tty(0); os.dup2(int(sys.argv[1]), 1); os.execv(sys.argv[2], sys.argv[2:])"
)


@pytest.mark.parametrize(
    ("sender", "name"),
    [
        ("group", "SIGTERM"),
        ("group", "SIGHUP"),
        ("wrapper", "SIGINT"),
        ("terminal", "SIGINT"),
        ("apart", "SIGTERM"),
    ],
)
def test_one_signal_sent_is_one_received(project, sender, name):
    (master, slave), (reader, writer) = pty.openpty(), os.pipe()
    run = [KRONICLE, "run", "--", sys.executable, "-c", LISTENER, sender]
    argv = [sys.executable, "-c", AT_A_TERMINAL, str(writer), *run]
    process = subprocess.Popen(
        argv, cwd=project.path, env=project.sandbox.env, stdin=slave, pass_fds=[writer]
    )
    os.close(writer)
    os.close(slave)
    with open(reader) as heard, open(master, "wb", buffering=0) as terminal:
        assert heard.readline() == "up\n"
        if sender in ("group", "terminal"):  # Held back, so that a second signal cannot merge with the first.
            process.send_signal(signal.SIGSTOP)
        if sender == "terminal":
            terminal.write(b"\x03")
        else:
            (os.kill if sender == "wrapper" else os.killpg)(process.pid, getattr(signal, name))
        assert heard.readline() == f"{name}\n"
        process.send_signal(signal.SIGCONT)
        process.send_signal(signal.SIGUSR1)
        assert heard.readline() == "SIGUSR1\n"
        process.send_signal(signal.SIGUSR2)
        assert (heard.read(), process.wait()) == ("\n", 0)


def test_the_agent_does_not_inherit_the_hops_of_a_shim_above_it(project):
    line = "echo ${KRONICLE_SHIM_HOPS-none}"
    assert project.kronicle("run", "sh", "-c", line, KRONICLE_SHIM_HOPS="1:1::0:/bin/npm").stdout == "none\n"
