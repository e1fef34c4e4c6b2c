"""The .ps1 shims, run by pwsh."""

import json
import shutil
import sys

import pytest

from kronicle_shims.front.rules.table import known_tools
from tests.support import fastpath_cases
from tests.support.programs import need, stress_count

OFFLINE = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
SHOW_ARGUMENTS = """printf '[%s]' "$@"; echo"""


def pwsh(project, *words, **options):
    return project.run([need("pwsh"), "-NoLogo", "-NoProfile", *words], **OFFLINE, **options)


def session(project, *lines, **options):
    script = project.sandbox.root / "session.ps1"
    script.write_text("\n".join([*lines, "exit $LASTEXITCODE"]))
    return pwsh(project, "-File", script, **options)


def install(project, body, *options, tool="kubectl"):
    """Shims a tool that runs the sh code `body`. Only the .ps1 shim is left to be found."""
    program(project.sandbox.bin / tool, body)
    project.kronicle("shim", "install", "--windows", "--commands", tool, *options).ok()
    for path in project.sandbox.root.rglob(f"{tool}.ps1"):
        path.with_suffix("").unlink()


def program(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_a_stale_command_is_refused_until_the_advice_is_followed(project):
    install(project, SHOW_ARGUMENTS)
    project.make_stale()
    refused = session(project, "kubectl apply -f x")
    assert (refused.exit_code, refused.stdout) == (77, "")
    assert refused.stderr.startswith("kronicle: did NOT run `kubectl apply -f x`")
    assert session(project, "kubectl -n delete get pods").ok().stdout == "[-n][delete][get][pods]\n"

    advice = refused.stderr.strip().splitlines()[-1]
    passed = session(project, advice, "kubectl apply -f x").ok()
    assert passed.stdout.endswith("[apply][-f][x]\n") and passed.stderr == ""


def test_arguments_arrive_as_without_the_shim(project):
    install(project, SHOW_ARGUMENTS)
    setup = "$list = 'p', 'q r'; $none = $null; $values = 1, 2, 3; $empty = @(); $glob = '*.md'"
    lines = [
        "TOOL",
        "TOOL exec p -- ls -- x '--'",
        "TOOL get -- -f:x a,b",
        "TOOL get a,b a, b 1.10,007",
        "TOOL apply -var=a.b '-var=a.b' -f:x -g: y -h:'a b' -i:$list -j:$true --k:v -l:a,b -m:$none",
        "TOOL get -Verbose -ErrorAction x -? --help",
        "TOOL get 1.10 007 0x10 1kb 1e3 -1 (1 + 1)",
        "TOOL apply $list $none '' \"\" @list x -- @values -- @empty y",
        "TOOL get '*.md' *.md \"*.md\" $glob ~ '~'",
        "TOOL apply 'a\"b' 'a b\\' HEAD^ 'HEAD@{1}' -m\"a b\" --x='y z' é \"two`nlines\"",
        "TOOL apply '$(exit 9)' '; exit 9' '`'",
        "TOOL get --% b %HOME% $x",
        "function wrapper { TOOL exec @args -- b }; wrapper 1 2",
        "'a' | TOOL exec a -- b | ForEach-Object { $_ }",
        "$result = TOOL exec a `\n  -- b; $result",
    ]
    without, through = (
        session(project, setup, *(line.replace("TOOL", tool) for line in lines)).ok()
        for tool in (str(project.sandbox.bin / "kubectl"), "kubectl")
    )
    assert "[exec][p][--][ls]" in without.stdout
    assert through.stdout.splitlines() == without.stdout.splitlines()
    assert through.stderr == ""


def test_an_expression_among_the_arguments_is_evaluated_once(project):
    install(project, SHOW_ARGUMENTS)
    result = session(project, "$count = 0", "kubectl apply -- (++$count)", "$count")
    assert result.stdout == "[apply][--][1]\n1\n"


def test_run_as_a_file_it_keeps_arguments_and_input(project):
    install(project, f"{SHOW_ARGUMENTS}; cat")
    words = ["apply", "--", "-f:x", "--k:v", "*.md", "", "a,b"]
    text = "no last newline\r\n" * 60_000 + "."
    result = pwsh(project, "-File", project.sandbox.shims / "kubectl.ps1", *words, input=text).ok()
    assert result.stdout == "".join(f"[{word}]" for word in words) + "\n" + text


def test_pipeline_input_and_the_terminal_reach_the_tool(project):
    install(project, 'if [ -t 0 ]; then read -r line; echo "typed $line"; else cat; fi')
    assert session(project, "'one', 'two' | kubectl apply -f -").ok().stdout == "one\ntwo\n"
    assert "typed yes" in session(project, "kubectl apply", terminal=True, input="yes\n").ok().stdout


def test_the_exit_code_is_the_tools_under_strict_settings(project):
    install(project, 'exit "$2"')
    result = session(
        project,
        "Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'",
        'foreach ($code in 1, 2, 77, 0) { kubectl apply $code; "$? $LASTEXITCODE" }',
        "$PSNativeCommandUseErrorActionPreference = $true; kubectl apply 0; $Error.Count",
    )
    assert result.ok().stdout.splitlines() == ["False 1", "False 2", "False 77", "True 0", "0"]


def test_only_the_hop_count_reaches_the_tool_and_nothing_stays_in_the_session(project):
    install(project, 'env > "$2"')
    names = "(Get-ChildItem env:, variable:, function:).Name -join ' '"
    real = project.sandbox.bin / "kubectl"
    result = session(project, f"{real} apply without", names, "kubectl apply through", names).ok()
    before, after = result.stdout.splitlines()
    assert before == after
    without, through = (
        set((project.path / name).read_text().splitlines()) for name in ("without", "through")
    )
    assert through == without | {"KRONICLE_SHIM_HOPS=1"}


def test_a_second_install_is_passed_over_and_no_tool_at_all_is_127(project):
    install(project, SHOW_ARGUMENTS)
    sandbox = project.sandbox
    shutil.copytree(sandbox.shims, sandbox.root / "second")
    path = f"{sandbox.shims}:{sandbox.shims}/:{sandbox.root}/second:{sandbox.bin}"
    assert session(project, "kubectl apply", PATH=f"{path}:/bin").ok().stdout == "[apply]\n"

    (sandbox.bin / "kubectl").unlink()
    result = pwsh(project, "-Command", f"$env:PATH = '{path}'; kubectl get; exit $LASTEXITCODE")
    assert result.exit_code == 127
    assert result.stderr.startswith("kronicle: kubectl: command not found")


def test_a_wrapper_that_calls_back_runs_once_or_ends_with_an_error(project):
    install(project, SHOW_ARGUMENTS)
    shims, manager = project.sandbox.shims, project.sandbox.root / "manager"
    program(manager / "kubectl.ps1", f"& '{shims}/kubectl.ps1' @args; exit $LASTEXITCODE")
    rest = f"{project.sandbox.bin}:/bin"
    assert session(project, "kubectl get", PATH=f"{manager}:{shims}:{rest}").ok().stdout == "[get]\n"

    result = session(project, "kubectl get", PATH=f"{shims}:{manager}:{rest}")
    assert result.exit_code == 127
    assert f"{shims}/kubectl.ps1 and {manager}/kubectl.ps1" in result.stderr


@pytest.mark.parametrize(("policy", "exit_code", "stdout"), [("allow", 0, "[apply]\n"), ("deny", 77, "")])
def test_a_broken_check_is_loud_and_local_commands_still_work(project, policy, exit_code, stdout):
    install(project, SHOW_ARGUMENTS, "--on-error", policy)
    script = project.sandbox.shims / "kubectl.ps1"
    script.write_text(script.read_text().replace(sys.executable, "/moved/python"))
    result = session(project, "kubectl get", "kubectl apply")
    assert (result.exit_code, result.stdout) == (exit_code, "[get]\n" + stdout)
    [notice] = result.stderr.splitlines()
    assert "NOT checked" in notice and "kronicle shim install" in notice
    log = project.sandbox.data / "decisions/unchecked.tsv"
    assert log.read_text().split("\t")[1:] == ["kubectl", policy, "127\n"]
    assert log.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("policy", "exit_code"), [("allow", 0), ("deny", 77)])
def test_a_check_that_times_out_follows_the_policy(project, policy, exit_code):
    install(project, SHOW_ARGUMENTS, "--on-timeout", policy)
    project.read("runbook.md")
    result = session(project, "kubectl apply", KRONICLE_SHIM_TIMEOUT="0.000001")
    assert result.exit_code == exit_code
    assert "TIMED OUT" in result.stderr and "NOT checked" in result.stderr


def test_an_interrupted_check_never_starts_the_tool(project):
    install(project, SHOW_ARGUMENTS)
    (project.sandbox.shims / ".kronicle/launch.py").write_text("import os; os.kill(os.getpid(), 15)")
    result = session(project, "kubectl apply")
    assert (result.exit_code, result.stdout) == (143, "")


def test_an_odd_install_path_works_once_shim_env_has_put_it_first(project):
    odd = project.sandbox.root / "José's ’$(hims)’ 100% `x"
    install(project, SHOW_ARGUMENTS, "--dir", odd, "--data-dir", odd / "data")
    project.make_stale()
    result = session(project, "kronicle shim env --shell powershell | Invoke-Expression", "kubectl apply")
    assert result.exit_code == 77


def test_the_hook_stops_a_push_that_skipped_the_shim(project):
    remote = project.add_origin()
    project.kronicle("shim", "install", "--windows", "--git-hook").ok()
    project.make_stale()
    result = session(project, f"{project.sandbox.bin}/git push origin main:other")
    assert result.exit_code == 1 and "kronicle: did NOT run" in result.stderr
    assert not (remote / "refs/heads/other").exists()


@pytest.mark.stress
def test_the_fast_path_passes_nothing_that_changes_the_world(project):
    """The check is broken and denies, so the exit code tells which way each line went."""
    sandbox = project.sandbox
    cases = [
        *fastpath_cases.cases(project.path, stress_count(8, 150)),
        ("git", ["sta\u200btus"], False),
        ("kubectl", ["-n", "--%", "--context=x apply"], False),
    ]
    project.kronicle(
        "shim", "install", "--windows", "--on-error=deny", "--commands", ",".join(known_tools())
    ).ok()
    for tool in known_tools():
        sandbox.fake(tool)
        script = sandbox.shims / f"{tool}.ps1"
        script.write_text(script.read_text().replace(sys.executable, "/moved/python"))
    project.write("cases.json", json.dumps([{"tool": tool, "words": words} for tool, words, _ in cases]))
    result = session(
        project,
        "foreach ($case in Get-Content cases.json | ConvertFrom-Json) {",
        f'  $words = $case.words; & "{sandbox.shims}/$($case.tool).ps1" @words; $LASTEXITCODE',
        "}",
        f"$env:TF_CLI_ARGS = 'apply'; {sandbox.shims}/terraform.ps1",
        timeout=3000,
    )
    codes = result.stdout.split()
    assert {"0", "77"} == set(codes) and result.exit_code == 77
    assert [case for case, code in zip(cases, codes, strict=True) if (code == "0") != case[2]] == []
