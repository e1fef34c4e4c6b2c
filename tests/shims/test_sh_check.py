"""Which commands a shim has checked, and what it does with each answer."""

import shlex
import sqlite3
import subprocess
import sys
import threading

import pytest

from kronicle_shims.front.rules.table import known_tools
from kronicle_shims.gate.command import classify
from kronicle_shims.shims import install as installer
from kronicle_shims.shims import interpreter
from kronicle_shims.shims.fastpath import fast_path
from tests.support.argv import generate, passes
from tests.support.programs import need, stress_count
from tests.support.shims import SHELLS, install, replace_check, script, under

every_shell = pytest.mark.parametrize("shell", SHELLS)


@pytest.fixture
def calls(sandbox):
    recorded = sandbox.fake("terraform")
    install(sandbox, "--commands", "git,terraform")
    return recorded


def install_in_process(sandbox, **request):
    places = {"shim_dir": str(sandbox.shims), "data_dir": str(sandbox.data), "cwd": str(sandbox.root)}
    installer.install(installer.InstallRequest(**places | request))


@pytest.fixture
def at_home(sandbox, monkeypatch):
    monkeypatch.setenv("HOME", str(sandbox.home))


@every_shell
def test_the_advice_in_a_refusal_clears_it_in_one_go(project, sandbox, calls, shell):
    project.make_stale()
    command = [*under(shell, sandbox.shims / "terraform"), "apply"]
    refusal = project.run(command)
    assert (refusal.exit_code, refusal.stdout, calls()) == (77, "", [])
    project.run(refusal.stderr.splitlines()[-1]).ok()
    assert (project.run(command).ok().stderr, calls()) == ("", ["apply"])


def test_a_hidden_verb_is_seen(project, sandbox, calls):
    sandbox.link("make")
    project.run("git config alias.p push && git config alias.pp p && git config alias.sh '!git push'").ok()
    project.write("Makefile", "all:\n\tterraform apply\n")
    project.make_stale()
    direct = ["git p", "git pp", "git sh", "git -c alias.x=push x", "TF_CLI_ARGS=apply terraform"]
    for line in [*direct, "env terraform apply"]:
        assert project.run(line).exit_code == 77, line
    for line in ("echo apply | xargs terraform", "make"):
        assert "kronicle: did NOT run" in project.run(line).stderr, line
    assert calls() == []


def test_an_imagined_verb_passes(project, sandbox):
    sandbox.fake("kubectl")
    install(sandbox, "--commands", "git,kubectl")
    project.make_stale()
    lines = ["git -c alias.s=status s", "git stash push && git stash pop", "git commit -am push"]
    assert [project.run(line).exit_code for line in [*lines, "kubectl -n delete get pods"]] == [0] * 4


def test_a_busy_writer_and_a_huge_document_do_not_delay_the_refusal_into_a_pass(project, sandbox, calls):
    paragraphs = "".join(f"Step {number}. {'Go on. ' * 140}\n\n" for number in range(5000))
    project.write("runbook.md", f"{'x' * 6000}\n\n{paragraphs}")
    project.read("runbook.md")
    project.edit("runbook.md", "x" * 6000, "x" * 3000 + "y" * 3000)
    writer = sqlite3.connect(next(sandbox.data.glob("ledger*.sqlite3")))
    writer.execute("BEGIN IMMEDIATE")
    assert (project.run("terraform apply").exit_code, calls()) == (77, [])
    writer.close()


@every_shell
def test_a_broken_check_is_announced_and_logged(sandbox, calls, shell):
    faults = {0: "pass", 1: "raise SystemExit(1)", 139: "os.kill(os.getpid(), 11)"}
    for body in faults.values():
        replace_check(sandbox, body)
        result = sandbox.run([*under(shell, sandbox.shims / "terraform"), "apply", "-var=secret"]).ok()
        assert "NOT checked" in result.stderr
    log = sandbox.data / "decisions/unchecked.tsv"
    rows = [line.split("\t") for line in log.read_text().splitlines()]
    assert [row[1:] for row in rows] == [["terraform", "allow", str(status)] for status in faults]
    assert (len(calls()), rows[0][0].isdecimal(), log.stat().st_mode & 0o777) == (3, True, 0o600)


@pytest.mark.parametrize(("policy", "exit_code"), [("allow", 0), ("deny", 77)])
def test_when_python_has_moved_local_commands_work_and_the_notice_gives_the_repair(
    project, sandbox, at_home, monkeypatch, policy, exit_code
):
    calls = sandbox.fake("terraform")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(sandbox.root / "moved/python"))
        install_in_process(sandbox, commands=["terraform"], on_error=policy)
    project.make_stale()
    assert project.run("terraform version").ok().stderr == ""
    result = project.run("terraform apply")
    assert (result.exit_code, "NOT checked" in result.stderr) == (exit_code, True)
    assert ("apply" in calls()) == (policy == "allow")
    project.run(result.stderr.rpartition("then run: ")[2]).ok()
    assert "prod-b" in project.run("terraform apply").stderr


def test_logging_a_broken_check_does_not_bring_back_a_store_that_is_gone(sandbox, calls):
    replace_check(sandbox, "pass")
    result = sandbox.run("terraform apply", KRONICLE_DATA_DIR=sandbox.root / "gone").ok()
    assert (result.stderr.count("\n"), (sandbox.root / "gone").exists()) == (1, False)


@pytest.mark.stress
def test_a_reinstall_while_commands_run_never_lets_one_pass(project, sandbox, calls, at_home):
    project.make_stale()
    finished = threading.Event()

    def reinstall():
        while not finished.is_set():
            install_in_process(sandbox)

    writer = threading.Thread(target=reinstall)
    writer.start()
    try:
        codes = {project.run("terraform apply").exit_code for _ in range(stress_count(15, 1000))}
    finally:
        finished.set()
        writer.join()
    assert (codes, calls()) == ({77}, [])


@pytest.mark.skipif(sys.platform != "linux", reason="strace")
def test_a_local_command_costs_no_fork_and_no_other_program(sandbox, calls):
    trace = sandbox.root / "trace"
    for odd in ({}, {"KRONICLE_SHIM_HOPS": "1:1::0:/usr/bin/git"}, {"PATH": f"{sandbox.env['PATH']}:."}):
        sandbox.run([need("strace"), "-fqo", trace, "-e", "process", sandbox.shims / "git", "-v"], **odd).ok()
        called = [line.split()[1].partition("(")[0] for line in trace.read_text().splitlines()]
        assert called == ["execve", "execve", "exit_group", "+++"]


@pytest.mark.stress
@every_shell
def test_no_fast_path_lets_a_world_changing_command_through(sandbox, at_home, monkeypatch, shell):
    """A check that is started refuses at once here, so a tool that ran came by the fast path."""
    monkeypatch.setattr(sys, "executable", str(script(sandbox.root / "refuse", "exit 77")))
    world = ["git tag", "npm run build", "make test"]
    install_in_process(sandbox, commands=known_tools(), world=world)
    for tool in known_tools():
        (sandbox.bin / tool).unlink(missing_ok=True)
        (sandbox.bin / tool).symlink_to(script(sandbox.root / "pass", "", "#!/bin/sh"))
        fast = fast_path(tool, world)
        # A shell cannot read TF_CLI_ARGS_run-all, so that verb is never certain.
        fast = fast._replace(last=tuple(word for word in fast.last if word != "run-all"))
        joined = [
            [" ".join(fast.verbs[:2])],
            *(["/".join(pair)] for pair in fast.pairs[:1]),
            ["*"],
            [""],
            ["run-all"],
        ]
        lines = [*generate(tool, shell, stress_count(8, 700)), *joined]
        command = under(shell, sandbox.shims / tool)
        batch = "".join(f"{shlex.join([*command, *words])}; echo $?\n" for words in lines)
        codes = sandbox.run(["/bin/sh"], input=batch, timeout=600).stdout.split()
        for words, code in zip(lines, codes, strict=True):
            if code == "0":
                assert not classify([tool, *words], str(sandbox.root), {}, world).world, (tool, words)
            assert code == ("0" if passes(fast, words) else "77"), (tool, words)


@pytest.mark.parametrize(
    "shell",
    [
        interpreter.choose(),
        interpreter.Interpreter("/bin/bash -p", (3, 2)),
        interpreter.Interpreter("/bin/sh"),
    ],
    ids=["this machine", "old bash", "no bash"],
)
def test_the_scripts_pass_shellcheck_and_run_for_every_interpreter(
    project, sandbox, at_home, monkeypatch, shell
):
    monkeypatch.setattr(interpreter, "choose", lambda: shell)
    calls = sandbox.fake("terraform")
    script(project.path / ".git/hooks/pre-push", "exit 0")
    install_in_process(sandbox, commands=["git", "terraform", "just"], git_hook=True, cwd=str(project.path))
    files = [*(sandbox.shims / name for name in ("git", "terraform", "just")), ".git/hooks/pre-push"]
    subprocess.run([need("shellcheck"), "-s", "sh", *files], cwd=project.path, check=True)
    subprocess.run([need("shellcheck"), sandbox.shims / ".kronicle/restore.bash"], check=True)
    project.make_stale()
    lines = ("terraform version", "terraform apply", ".git/hooks/pre-push origin url")
    assert ([project.run(line).exit_code for line in lines], calls()) == ([0, 77, 77], ["version"])
