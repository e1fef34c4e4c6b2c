"""Which program a shim runs, and that it always gets there."""

import shutil

import pytest

from tests.support.programs import need
from tests.support.shims import SHELLS, install, script, under

every_shell = pytest.mark.parametrize("shell", SHELLS)
# Like a version manager with no version chosen: the first terraform on PATH that is not itself.
CALLS_BACK = """IFS=:; for dir in $PATH; do
  [ -x "$dir/terraform" ] && [ "$dir/terraform" != "$0" ] && {{ {} "$dir/terraform" {} "$@"; exit; }}
done"""


@pytest.fixture
def calls(sandbox):
    recorded = sandbox.fake("terraform")
    install(sandbox, "--commands", "terraform")
    return recorded


def path_of(*folders):
    return ":".join(map(str, folders))


@every_shell
def test_a_shim_never_finds_itself(sandbox, calls, shell):
    shims, root = sandbox.shims, sandbox.root
    (root / "link").symlink_to(shims)
    (root / "linked").mkdir()
    (root / "linked/terraform").symlink_to(shims / "terraform")
    (root / "copied").mkdir()
    shutil.copy(shims / "terraform", root / "copied")
    path = path_of(shims, f"{shims}/", root / "link", root / "linked", shims, sandbox.bin)
    for folder in (shims, root / "link", root / "linked", root / "copied"):
        sandbox.run([*under(shell, folder / "terraform"), "version"], PATH=path).ok()
    assert calls() == ["version"] * 4


def test_with_a_second_install_the_first_on_path_decides(project, sandbox, calls):
    second = sandbox.root / "second"
    install(sandbox, "--dir", second, "--commands", "terraform", "--mode", "warn")
    project.make_stale()
    warned = project.run("terraform apply", PATH=path_of(second, sandbox.shims, second, sandbox.bin)).ok()
    refused = project.run("terraform apply", PATH=path_of(sandbox.shims, second, sandbox.bin))
    assert (warned.stderr.count("prod-b"), refused.exit_code, calls()) == (1, 77, ["apply"])


@every_shell
@pytest.mark.parametrize("verb", ["version", "apply"])
def test_without_a_real_tool_there_is_one_line_and_127(sandbox, calls, shell, verb):
    (sandbox.bin / "terraform").chmod(0o644)
    (sandbox.root / "odd/terraform").mkdir(parents=True)
    path = path_of(sandbox.shims, sandbox.bin, sandbox.root / "odd", sandbox.shims)
    result = sandbox.run([*under(shell, sandbox.shims / "terraform"), verb], PATH=path)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (127, "", 1)
    assert "terraform: command not found" in result.stderr


@every_shell
def test_path_entries_mean_what_they_mean_to_a_shell(sandbox, calls, shell):
    root = sandbox.root
    for name in (".", "rel", "-dash", "a b", "b*", "[b]in", "home/tilde"):
        script(root / name / "terraform", f"echo '{name}'")
    entries = {"": ".", ".": ".", "rel": "rel", "-dash": "-dash", "~/tilde": "home/tilde"}
    entries |= {f"{root}/{name}": name for name in ("a b", "b*", "[b]in")}
    command = [*under(shell, sandbox.shims / "terraform"), "version"]
    found = {entry: sandbox.run(command, PATH=f"{sandbox.shims}:{entry}").stdout.strip() for entry in entries}
    assert found == entries
    assert sandbox.run(command, PATH=f"{sandbox.shims}:{root}/r?l").exit_code == 127


@every_shell
def test_a_shim_that_is_called_by_its_path_or_another_name_works(sandbox, calls, shell):
    (sandbox.root / "tf").symlink_to(sandbox.shims / "terraform")
    for path in (path_of(sandbox.bin), path_of(sandbox.bin, sandbox.shims)):
        sandbox.run([*under(shell, sandbox.shims / "terraform"), "version"], PATH=path).ok()
        sandbox.run([*under(shell, sandbox.root / "tf"), "version"], PATH=path).ok()
    assert calls() == ["version"] * 4


@pytest.mark.parametrize("verb", ["version", "apply"])
def test_a_wrapper_that_calls_back_runs_the_tool_once_in_both_orders(sandbox, calls, verb):
    wrapper = script(sandbox.root / "manager/terraform", CALLS_BACK.format("exec", "")).parent
    for first in ((sandbox.shims, wrapper), (wrapper, sandbox.shims)):
        sandbox.run(f"terraform {verb}", PATH=path_of(*first, sandbox.bin)).ok()
    assert calls() == [verb, verb]


@pytest.mark.parametrize("how", [("", ""), ("exec", "-no-color")], ids=["forks", "adds a word"])
def test_a_loop_that_cannot_be_told_from_nesting_ends_naming_both(sandbox, calls, how):
    wrapper = script(sandbox.root / "manager/terraform", CALLS_BACK.format(how[0], f"version {how[1]}"))
    result = sandbox.run("terraform version", PATH=path_of(sandbox.shims, wrapper.parent, sandbox.bin))
    assert result.exit_code == 127
    assert f"{sandbox.shims}/terraform and {wrapper}" in result.stderr
    sandbox.run("terraform version", PATH=path_of(wrapper.parent, sandbox.shims, sandbox.bin)).ok()
    assert len(calls()) == 1


def test_a_wrapper_with_no_tool_behind_it_ends_naming_both(sandbox, calls):
    wrapper = script(sandbox.root / "manager/terraform", CALLS_BACK.format("exec", ""))
    result = sandbox.run("terraform version", PATH=path_of(sandbox.shims, wrapper.parent))
    assert result.exit_code == 127
    assert f"{sandbox.shims}/terraform and {wrapper}" in result.stderr


def test_real_mise_falls_back_to_the_system_tool_in_both_orders(project, sandbox, calls):
    mise = sandbox.home / ".local/share/mise/shims"
    mise.mkdir(parents=True)
    (mise / "terraform").symlink_to(need("mise"))
    offline = {"MISE_OFFLINE": 1, "MISE_DISABLE_VERSION_CHECK": 1, "MISE_NOT_FOUND_AUTO_INSTALL": 0}
    paths = [path_of(*first, sandbox.bin) for first in ((sandbox.shims, mise), (mise, sandbox.shims))]
    for path in paths:
        project.run("terraform version", PATH=path, **offline).ok()
    project.make_stale()
    assert [project.run("terraform apply", PATH=path, **offline).exit_code for path in paths] == [77, 77]
    assert calls() == ["version", "version"]


@pytest.mark.parametrize(
    "again",
    [
        'N=$((N + 1)) terraform "$@"; exit',
        'N=$((N + 1)) exec terraform "$@"',
        'set -- "$@" x; N=$# exec terraform "$@"',
    ],
)
def test_honest_nesting_is_no_loop_and_keeps_to_the_same_tool(sandbox, calls, again):
    own = script(sandbox.root / "own/terraform", f'[ "$N" -lt 40 ] || {{ echo bottom; exit; }}\n{again}')
    result = sandbox.run("terraform version", PATH=path_of(sandbox.shims, own.parent, sandbox.bin), N=0)
    assert (result.exit_code, result.stdout, result.stderr, calls()) == (0, "bottom\n", "", [])


def test_a_write_nested_in_a_real_npm_script_is_checked(project, sandbox):
    sandbox.link("node"), sandbox.link("npm")
    kubectl = sandbox.fake("kubectl")
    install(sandbox, "--commands", "npm,kubectl")
    steps = "npm --version && kubectl apply -f a && echo Stop. >> runbook.md && kubectl apply -f b"
    project.write("package.json", f'{{"scripts": {{"deploy": "{steps}"}}}}')
    project.read("runbook.md")
    quiet = {"npm_config_update_notifier": "false", "npm_config_registry": "http://127.0.0.1:9"}
    assert (project.run("npm run deploy", **quiet).exit_code, kubectl()) == (77, ["apply -f a"])


def test_make_starts_its_children_through_the_shim(project, sandbox):
    sandbox.link("make")
    install(sandbox, "--commands", "make")
    project.write("Makefile", "build:\n\t$(MAKE) deploy\ndeploy:\n\ttouch deployed\n")
    project.make_stale()
    assert "did NOT run `make deploy`" in project.run("make build").stderr
    assert not (project.path / "deployed").exists()


@every_shell
def test_no_value_of_the_hop_variable_skips_the_check(project, sandbox, calls, shell):
    project.make_stale()
    command = [*under(shell, sandbox.shims / "terraform"), "apply"]
    for hops in ("1", f"3:1::0:{sandbox.bin}/terraform", "x[$(touch pwned)]:1/terraform", "09:/terraform"):
        assert project.run(command, KRONICLE_SHIM_HOPS=hops).exit_code == 77
    assert (calls(), (project.path / "pwned").exists()) == ([], False)
