"""The tool cannot tell that a shim ran before it."""

import hashlib
import os
import re
import signal
import subprocess

import pytest

from tests.support.programs import need
from tests.support.shims import SHELLS, install, probe, python_tool, replace_check, script, under, wait_for

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self"), reason="the probes read /proc")
every_shell = pytest.mark.parametrize("shell", SHELLS)
both_paths = pytest.mark.parametrize("verb", ["version", "apply"])
SET_BY_THE_SHELL = ("PWD", "SHLVL", "_", "KRONICLE_SHIM_HOPS")


@pytest.fixture
def tool(sandbox):
    install(sandbox, "--commands", "terraform")
    return probe(sandbox.bin / "terraform")


@pytest.fixture
def shim(sandbox, tool):
    return sandbox.shims / "terraform"


def environment(sandbox, argv, variables):
    seen = sandbox.run(argv, **variables).ok().json["env"]
    return {name: value for name, value in seen.items() if name not in SET_BY_THE_SHELL}


def start(sandbox, argv):
    return subprocess.Popen(argv, env=sandbox.env, cwd=sandbox.root, start_new_session=True)


@every_shell
@both_paths
def test_arguments_arrive_as_they_were_given(sandbox, shim, shell, verb):
    words = [verb, "", " ", "a b", "*", "$HOME", "`id`", "'\"", "\\", "a\nb", "-n", "é", "x" * 100_000]
    assert sandbox.run([*under(shell, shim), *words]).json["argv"] == words


@both_paths
def test_odd_variables_reach_the_tool_and_do_not_steer_the_shim(sandbox, tool, shim, verb):
    startup = script(sandbox.root / "startup", "echo steered; exit 9")
    variables = {"TF_VAR_a-b": "1", "npm_config_//host/:_authToken": "x", "a.b": "two\nlines", "EMPTY": ""}
    variables |= {"BASH_ENV": startup, "ENV": startup, "CDPATH": "/", "GLOBIGNORE": "*", "OLDPWD": "/tmp"}
    variables |= {"PYTHONPATH": "/nowhere", "PYTHONHOME": "/nowhere", "POSIXLY_CORRECT": "1", "LANG": None}
    for name in ("test", "[", "exec", "printf", "is_local", "check", "find_real"):
        variables[f"BASH_FUNC_{name}%%"] = "() {  echo steered; exit 9\n}"
    assert environment(sandbox, [shim, verb], variables) == environment(sandbox, [tool, verb], variables)


@every_shell
@both_paths
def test_variables_named_like_the_scripts_own_keep_their_values(sandbox, shim, shell, verb):
    names = set(re.findall(r"\b[a-z_]+\b", shim.read_text())) - {"cwd", "input", "terminal", "timeout"}
    variables = dict.fromkeys(names - {"command", "self", "_"}, "the caller's")
    assert variables.items() <= environment(sandbox, [*under(shell, shim), verb], variables).items()


@both_paths
@pytest.mark.parametrize(
    "variables",
    [
        {"SHELLOPTS": "errexit:nounset:xtrace:noexec"},
        {"BASHOPTS": "nocasematch"},
        {"IFS": "/e"},
        {"PS4": "> "},
    ],
    ids=lambda variables: next(iter(variables)),
)
def test_variables_that_bash_overwrites_are_put_back(sandbox, tool, shim, verb, variables):
    assert environment(sandbox, [shim, verb], variables) == environment(sandbox, [tool, verb], variables)


@both_paths
def test_ignored_signals_descriptors_and_umask_are_the_callers(sandbox, tool, shim, verb):
    report = "grep -E '^(SigIgn|SigBlk|Umask)' /proc/self/status >&7; cd /proc/$$/fd; echo ? >&7"
    script(tool, report)
    for setup in ("", "trap '' INT QUIT TERM HUP PIPE; umask 027; exec <&- >&- 2>&- 3</dev/null;"):
        direct, shimmed = (sandbox.run(f"exec 7>&1; {setup} exec {path} {verb}") for path in (tool, shim))
        assert "SigIgn" in direct.stdout
        assert shimmed.ok().stdout == direct.stdout


@both_paths
def test_a_known_tool_is_given_its_own_name(sandbox, tool, shim, verb):
    tool.unlink()
    tool.symlink_to(need("bash"))
    (sandbox.root / verb).write_text("tr '\\0' ' ' < /proc/$$/cmdline")
    assert sandbox.run(f"terraform {verb}").stdout == f"terraform {verb} "


@every_shell
@pytest.mark.parametrize(("verb", "sent"), [("version", 15), ("apply", 15), ("apply", 2)])
def test_the_tool_has_the_same_pid_and_gets_a_signal_once(sandbox, tool, shim, shell, verb, sent):
    python_tool(
        tool,
        "import os, signal\n"
        "wanted = {2, 15}\n"
        "signal.pthread_sigmask(signal.SIG_BLOCK, wanted)\n"
        "open('pid', 'w').write(str(os.getpid()))\n"
        "first = signal.sigwait(wanted)\n"
        "os._exit(99 if signal.sigtimedwait(wanted, 0.05) else first)",
    )
    with start(sandbox, [*under(shell, shim), verb]) as process:
        pid = wait_for(sandbox.root / "pid")
        os.killpg(process.pid, sent)
    assert (int(pid), process.returncode) == (process.pid, sent)


@every_shell
def test_an_interrupted_check_never_starts_the_tool(sandbox, shim, shell):
    calls, pid_file = sandbox.fake("terraform"), sandbox.root / "pid"
    stall = "open('pid', 'w').write(str(os.getpid())); time.sleep(100); os._exit(76)"
    replace_check(sandbox, f"import signal; signal.signal(2, signal.SIG_DFL); {stall}")
    for sent in (signal.SIGINT, signal.SIGTERM):
        for whom in ("group", "shim", "check"):
            pid_file.unlink(missing_ok=True)
            with start(sandbox, [*under(shell, shim), "apply"]) as process:
                check = int(wait_for(pid_file))
                os.kill({"group": -process.pid, "shim": process.pid, "check": check}[whom], sent)
            assert (process.returncode, calls()) == (-sent, []), whom


@every_shell
def test_a_megabyte_of_input_arrives_whole(sandbox, tool, shim, shell):
    script(tool, "exec sha256sum")
    text = "kind: Pod\r\n\0" * 90_000
    result = sandbox.run([*under(shell, shim), "apply", "-"], input=text)
    assert result.stdout.split()[0] == hashlib.sha256(text.encode()).hexdigest()


def test_a_prompt_keeps_its_terminal(sandbox, tool):
    script(tool, '[ -t 0 ] && [ -t 2 ] && read -r answer && echo "got $answer"')
    assert sandbox.run("terraform apply", terminal=True, input="yes\n").stdout == "got yes\n"


@both_paths
def test_the_exit_code_and_the_output_are_the_tools(project, sandbox, tool, verb):
    script(tool, """printf '{"a": 1}'; exit "$2\"""")
    project.read("runbook.md")
    for code in (0, 1, 2, 76, 77, 127):
        result = project.run(f"terraform {verb} {code}")
        assert (result.exit_code, result.stdout, result.stderr) == (code, '{"a": 1}', "")


def test_a_warning_goes_to_stderr_only(project, sandbox, tool):
    script(tool, "echo '{}'")
    install(sandbox, "--mode", "warn")
    project.make_stale()
    result = project.run("terraform apply").ok()
    assert (result.stdout, "prod-b" in result.stderr) == ("{}\n", True)
