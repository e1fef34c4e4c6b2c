"""The .cmd shims, installed by a Windows Python and run by Wine's cmd."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.rules.table import known_tools
from kronicle_shims.shims import cmd
from kronicle_shims.shims.fastpath import fast_path
from kronicle_shims.shims.spec import Shim
from tests.support import fastpath_cases, wine
from tests.support.programs import stress_count
from tests.support.wine import windows_path

SHIM = Shim(
    tool="git",
    fast_path=fast_path("git"),
    shim_dir=r"C:\Users\José\shims",
    python=r"C:\Python\python.exe",
    launcher=r"C:\Users\José\shims\.kronicle\launch.py",
    data_dir=r"C:\Users\José\data",
    deny_on_error=False,
)

IMPORT_EVERYTHING = f"""
import importlib, pathlib, sys
root = pathlib.Path({windows_path(wine.CHECKOUT)!r})
sys.path.append(str(root))
for file in sorted(root.glob("kronicle_shims/**/*.py")):
    name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    try:
        if file.stem != "__main__":
            print(importlib.import_module(name).__name__)
    except Exception as error:
        cause = error.__context__ or error
        is_of_an_extra = any(word in name for word in ("mcp", "postgres", "embedding", "nearness", "vectors"))
        lacks_library = isinstance(cause, ModuleNotFoundError) and cause.name not in sys.stdlib_module_names
        if not (is_of_an_extra and lacks_library):
            raise
"""


@pytest.fixture(scope="module")
def wine_env(tmp_path_factory):
    with wine.started(tmp_path_factory.mktemp("wine")) as env:
        yield env


@pytest.fixture
def windows(project, wine_env):
    return wine.Windows(project, wine_env)


@pytest.fixture
def calls(windows):
    """kubectl is shimmed. Lists the calls that reached the real one."""
    recorded = windows.fake("kubectl")
    windows.install()
    return recorded


def arguments(calls):
    return [call["args"] for call in calls()]


def test_every_module_imports_on_windows(windows):
    windows.exe(windows.bin / "imports.exe", IMPORT_EVERYTHING)
    assert "kronicle_shims.gate.process" in windows.run("imports").ok().stdout.split()


def test_a_stale_command_is_refused_until_the_advice_is_followed(windows, calls):
    windows.make_stale()
    refused = windows.run("kubectl apply -f x")
    assert (refused.exit_code, refused.stdout) == (77, "")
    assert refused.stderr.startswith("kronicle: did NOT run `kubectl apply -f x`")
    assert "prod-b" in refused.stderr
    windows.run("kubectl -n delete get pods").ok()

    assert "prod-b" in windows.run(refused.stderr.strip().splitlines()[-1]).ok().stdout
    assert windows.run("kubectl apply -f x").ok().stderr == ""
    assert arguments(calls) == [["-n", "delete", "get", "pods"], ["apply", "-f", "x"]]


def test_arguments_arrive_as_without_the_shim(windows, calls):
    # Wine, unlike Windows, expands percent signs a second time in any batch file, so none is tried.
    lines = [
        "get",
        "get HEAD^^ HEAD^^^^",
        'apply HEAD^^ -- "my file"',
        'apply "a&b" "" hi! "hi!" !PATH! "a^b" "x|y>z<w"',
        'get --pretty=format:"a <b> | c" (x) "(y)" a,b;c=d *',
        r'apply "say \"hi\"" a\ "b\\" /?',
        '-n"x & echo ran" get',
        'apply "unbalanced & echo ran',
    ]
    for line in lines:
        direct = windows.run(f'"{windows_path(windows.bin)}\\kubectl.exe" {line}').ok()
        assert windows.run(f"kubectl {line}") == direct
        without, through = arguments(calls)[-2:]
        assert through == without
    assert len(calls()) == 2 * len(lines)


def test_a_line_that_cmd_splits_never_reaches_the_tool_in_part(windows, calls):
    result = windows.run("kubectl delete a^&rem b")
    assert (result.exit_code, calls()) == (2, [])
    assert "double quotes" in result.stderr


def test_exit_code_and_input_are_the_tools(windows, calls):
    for code in (1, 77):
        assert windows.run("kubectl apply", TOOL_EXIT=code, ERRORLEVEL=5).exit_code == code
    text = "line\n" * 200_000
    assert windows.run("kubectl apply -f -", TOOL_COPIES_INPUT=1, input=text).ok().stdout == text


def test_only_the_hop_count_reaches_the_tool_and_nothing_stays_in_the_session(windows, calls):
    result = windows.run(
        f'"{windows_path(windows.bin)}\\kubectl.exe"', "set", "echo ---", "call kubectl apply", "set"
    )
    before, after = (set(part.split("\r\n")) for part in result.ok().stdout.split("---"))
    assert before == after
    without, through = (call["env"] for call in calls())
    assert through == {**without, "KRONICLE_SHIM_HOPS": "1"}


def test_the_real_tool_is_found_by_pathext_past_a_second_install(windows, calls):
    second = windows.root / "second"
    shutil.copytree(windows.shims, second)
    windows.path = [windows.shims, f"{windows.shims}/", second, windows.bin]
    (windows.bin / "kubectl.cmd").write_text("@echo batch %*\r\n@exit /b 5\r\n")
    windows.run("kubectl apply").ok()
    assert arguments(calls) == [["apply"]]

    result = windows.run("set PATHEXT=.CMD;.EXE", 'kubectl apply "a&b" hi!')
    assert (result.exit_code, result.stdout) == (5, 'batch apply "a&b" hi!\r\n')


def test_without_a_real_tool_the_answer_is_127(windows, calls):
    (windows.bin / "kubectl.exe").unlink()
    result = windows.run("kubectl get pods")
    assert result.exit_code == 127
    assert result.stderr.startswith("kronicle: kubectl: command not found")


def test_a_wrapper_that_calls_back_runs_once_or_ends_with_an_error(windows, calls):
    manager = windows.root / "manager"
    manager.mkdir()
    (manager / "kubectl.bat").write_text(f"@cmd /c {windows_path(windows.shims)}\\kubectl.cmd %*\r\n")
    windows.path = [manager, windows.shims, windows.bin]
    windows.run("kubectl get").ok()
    assert arguments(calls) == [["get"]]

    windows.path = [windows.shims, manager, windows.bin]
    result = windows.run("kubectl get", KRONICLE_SHIM_HOPS=58)  # Wine is slow to take all 64.
    assert result.exit_code == 127
    assert "shims\\kubectl.cmd" in result.stderr and "manager\\kubectl.bat" in result.stderr.lower()


def test_a_nested_command_is_checked_however_deep(windows, calls):
    windows.make_stale()
    assert windows.run("kubectl apply", KRONICLE_SHIM_HOPS=20).exit_code == 77
    windows.run("kubectl get", KRONICLE_SHIM_HOPS="2:345::0:/usr/bin/git").ok()


@pytest.mark.parametrize(("policy", "exit_code"), [("allow", 0), ("deny", 77)])
def test_a_broken_check_is_loud_and_local_commands_still_work(windows, policy, exit_code):
    calls = windows.fake("kubectl")
    windows.install(f"--on-error {policy}")
    (windows.shims / ".kronicle/launch.py").unlink()
    assert windows.run("kubectl get").ok().stderr == ""

    result = windows.run("kubectl apply --token=hunter2")
    assert result.exit_code == exit_code
    assert "NOT checked" in result.stderr and "kronicle shim install" in result.stderr
    assert len(calls()) == (2 if policy == "allow" else 1)
    assert (windows.data / "decisions/unchecked.tsv").read_text() == f"\tkubectl\t{policy}\t2\n"
    assert "kubectl" in windows.run("kronicle shim log").ok().stdout


@pytest.mark.parametrize(("policy", "exit_code"), [("allow", 0), ("deny", 77)])
def test_a_check_that_times_out_follows_the_policy(windows, policy, exit_code):
    windows.fake("kubectl")
    windows.install(f"--on-timeout {policy}")
    windows.run("kronicle read runbook.md").ok()
    result = windows.run("kubectl apply", KRONICLE_SHIM_TIMEOUT="0.000001")
    assert result.exit_code == exit_code
    assert "TIMED OUT" in result.stderr and "NOT checked" in result.stderr


def test_an_interrupted_check_never_starts_the_tool(windows, calls):
    (windows.shims / ".kronicle/launch.py").write_text("raise KeyboardInterrupt")
    assert windows.run("kubectl apply").exit_code != 0
    assert calls() == []


def test_an_odd_install_path_works(windows):
    windows.fake("kubectl")
    windows.shims = windows.root / "José's $hims (1) ^ more!"
    windows.path = [windows.shims, windows.bin]
    windows.install()
    windows.make_stale()
    assert windows.run("kubectl apply").exit_code == 77


def test_shim_env_puts_the_shims_first(windows):
    windows.fake("kubectl")
    windows.shims = windows.root / "José $hims (1) & more!"
    windows.path = [windows.bin]
    windows.install()
    windows.make_stale()
    activate = """for /f "tokens=1*" %%K in ('kronicle shim env --shell cmd') do set %%L"""
    assert windows.run(activate, "kubectl apply").exit_code == 77


def test_all_three_dialects_are_written_and_batch_files_end_lines_in_crlf(windows, calls):
    scripts = {path.name for path in windows.shims.iterdir() if path.is_file()}
    assert scripts == {"kubectl", "kubectl.cmd", "kubectl.ps1"}
    assert b"\n" not in (windows.shims / "kubectl.cmd").read_bytes().replace(b"\r\n", b"")
    assert b"\r" not in (windows.shims / "kubectl").read_bytes()

    [tool] = windows.run("kronicle shim status --json").json["tools"]
    assert (tool["tool"], tool["active"]) == ("kubectl", True)
    windows.run("kronicle shim uninstall").ok()
    assert not any(path.is_file() for path in windows.shims.iterdir())


def test_status_names_an_execution_policy_that_stops_the_shims(windows, calls):
    """Wine has no Windows PowerShell, so only its answer is given here."""
    windows.exe(windows.bin / "powershell.exe", "print('Restricted')")
    assert "Set-ExecutionPolicy" in windows.run("kronicle shim status --json").stdout


@pytest.mark.parametrize("python", [r"D:\José\python.exe", r"C:\Zoë\python.exe", 'C:\\a"b\\python.exe'])
def test_a_path_that_batch_cannot_hold_is_declined(python):
    with pytest.raises(KronicleError, match="cannot hold"):
        cmd.render(replace(SHIM, python=python))


@pytest.mark.stress
def test_the_fast_path_passes_nothing_that_changes_the_world(windows):
    """In place of the check and of the tool are two scripts that say which way each line went."""
    check = windows.root / "100% check.bat"
    check.write_text("@echo checked\r\n")
    (windows.shims / ".kronicle/tools").mkdir(parents=True)
    for tool in known_tools():
        shim = replace(SHIM, tool=tool, fast_path=fast_path(tool), python=windows_path(check))
        (windows.shims / f"{tool}.cmd").write_bytes(cmd.render(shim))
        (windows.shims / ".kronicle/tools" / tool).touch()
        (windows.bin / f"{tool}.bat").write_text("@echo ran\r\n")
    cases = [
        *fastpath_cases.cases(windows.project.path, stress_count(8, 150)),
        ("git", [";x", "push"], False),
        ("git", ["-C", "x status", "push"], False),
    ]
    lines = [f"call {subprocess.list2cmdline([tool, *words])}" for tool, words, _ in cases]
    result = windows.run(*lines, "set TF_CLI_ARGS=apply", "terraform", timeout=3000)
    *ways, with_variable = result.stdout.split()
    assert set(ways) == {"ran", "checked"} and with_variable == "checked"
    assert [case for case, way in zip(cases, ways, strict=True) if (way == "ran") != case[2]] == []
