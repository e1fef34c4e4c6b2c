"""Where an install keeps its parts, and how they are found after the user's folders change."""

import json
import os
import shutil
import sys

import pytest

from tests.support.shims import install, script, snapshot

NO_XDG = {"XDG_DATA_HOME": None, "XDG_CONFIG_HOME": None}
# On macOS and Windows the user's config and data folders are one.
ONE_FOLDER = pytest.mark.parametrize("one_folder", [False, True], ids=["two folders", "one folder"])


@pytest.fixture(autouse=True)
def terraform(sandbox):
    return sandbox.fake("terraform")


def host_hook(project):
    """The command that setup registered, as a function from a shell line to the hook's answer."""
    hooks = json.loads((project.sandbox.home / ".claude/settings.json").read_text())["hooks"]
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    call = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(project.path), "tool_name": "Bash"}
    return lambda line: project.run(command, input=json.dumps({**call, "tool_input": {"command": line}}))


def layout_findings(project):
    return [line for line in project.kronicle("doctor").stdout.splitlines() if "--move" in line]


@ONE_FOLDER
def test_deleting_the_stores_folder_leaves_every_layer_refusing(project, sandbox, terraform, one_folder):
    if one_folder:
        sandbox.env["XDG_CONFIG_HOME"] = sandbox.env["XDG_DATA_HOME"]
    install(sandbox, "--git-hook", "--data-dir", sandbox.data, cwd=project.path)
    project.kronicle("setup", "claude").ok()
    assert not [*sandbox.data.glob("*.json"), *layout_findings(project)]
    shutil.rmtree(sandbox.data)
    assert project.pulse("--json", "--", "terraform", "apply").json["reason"] == "store-gone"
    assert [project.run(line).exit_code for line in ("terraform apply", ".git/hooks/pre-push o u")] == [
        77,
        77,
    ]
    assert ("is gone" in host_hook(project)("terraform apply").stdout, terraform()) == (True, [])


@pytest.mark.parametrize("folders", ["{link}", "{link}:{real}", "{real}:{link}"])
def test_the_shims_work_through_the_link_in_the_data_folder(project, sandbox, terraform, folders):
    install(sandbox)
    path = f"{folders.format(link=sandbox.data / 'shims', real=sandbox.shims)}:{sandbox.bin}:/usr/bin"
    project.make_stale()
    assert [project.run(f"terraform {word}", PATH=path).exit_code for word in ("version", "apply")] == [0, 77]
    assert terraform() == ["version"]
    assert "unguarded" not in project.run("kronicle shim status", PATH=path).ok().stdout


def test_nothing_that_kronicle_writes_names_the_link(project, sandbox):
    link = sandbox.data / "shims"
    install(sandbox)
    install(sandbox, "--dir", link, "--git-hook", "--windows", cwd=project.path)
    project.kronicle("setup", "claude", "codex", "cursor").ok()
    code = project.kronicle("shim", "env", "--dir", link).ok().stdout
    assert str(link) not in repr([code, *snapshot(sandbox.home).values(), *snapshot(project.path).values()])


def test_what_a_sandbox_plants_in_the_stores_folder_redirects_nothing(project, sandbox):
    sandbox.env["XDG_CONFIG_HOME"] = sandbox.env["XDG_DATA_HOME"]
    install(sandbox)
    (sandbox.data / "shims").unlink()
    shutil.copytree(sandbox.shims, sandbox.data / "shims")
    (sandbox.data / "config.json").write_text(json.dumps({"shim_dir": str(sandbox.data / "shims")}))
    assert project.kronicle("shim", "env", "--json").json["dir"] == str(sandbox.shims)


@ONE_FOLDER
def test_an_install_in_the_stores_folder_stays_until_it_is_moved(project, sandbox, one_folder):
    old = sandbox.data / "shims"
    if one_folder:
        sandbox.env["XDG_CONFIG_HOME"] = sandbox.env["XDG_DATA_HOME"]
        sandbox.data.mkdir(parents=True)
        (sandbox.data / "config.json").write_text('{"doc_folders": "ops"}')
    script(project.path / ".git/hooks/pre-push", "echo earlier")
    install(sandbox, "--dir", old, "--git-hook", "--world", "terraform version", cwd=project.path)
    project.kronicle("setup", "claude").ok()
    project.make_stale()
    assert install(sandbox, "--json").json["dir"] == str(old)
    assert layout_findings(project)
    hook_before = host_hook(project)

    install(sandbox, "--move")
    assert "deny" in hook_before("terraform apply").stdout
    project.kronicle("setup", "claude").ok()
    assert not [*sandbox.data.glob("*.json"), *layout_findings(project)]
    assert f"{old}/.kronicle" not in repr([snapshot(sandbox.home), snapshot(project.path)])
    assert ("doc_folders" in repr(snapshot(sandbox.home))) == one_folder
    assert project.run("terraform version", PATH=f"{old}:{sandbox.bin}").exit_code == 77
    old.unlink()
    assert [project.run(line).exit_code for line in ("terraform version", ".git/hooks/pre-push o u")] == [
        77,
        77,
    ]
    project.read("runbook.md")
    assert project.run(".git/hooks/pre-push o u").ok().stdout == "earlier\n"


@pytest.mark.parametrize("names", ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME XDG_CONFIG_HOME"])
@pytest.mark.parametrize("is_set_later", [True, False], ids=["set later", "unset later"])
def test_reads_go_to_the_installs_store_when_xdg_variables_change(project, sandbox, names, is_set_later):
    elsewhere = {name: str(sandbox.root / name) for name in names.split()}
    sandbox.env |= NO_XDG
    shims = install(sandbox, "--json", **({} if is_set_later else elsewhere)).json["dir"]
    sandbox.env |= {"PATH": f"{shims}:{sandbox.bin}", **(elsewhere if is_set_later else {})}
    project.make_stale()
    assert project.run("terraform apply").exit_code == 77
    assert install(sandbox, "--json").json["dir"] == shims
    assert len(list(sandbox.root.rglob("ledger.sqlite3"))) == 1


def test_reads_go_to_the_store_that_a_variable_gave_the_install(project, sandbox):
    install(sandbox, KRONICLE_DATA_DIR=sandbox.root / "other")
    project.make_stale()
    assert project.run("terraform apply").exit_code == 77


def move_home(sandbox):
    new = sandbox.home.rename(sandbox.root / "moved")
    sandbox.env |= {**NO_XDG, "HOME": str(new)}


@pytest.mark.parametrize(
    "flags", ["", "--dir ~/bin --data-dir ~/store", "--dir ~/.local/share/kronicle/shims"]
)
def test_after_home_moves_install_finds_the_store_and_mends_the_hook(project, sandbox, flags):
    install(sandbox, "--git-hook", *flags.split(), cwd=project.path)
    project.make_stale()
    move_home(sandbox)
    assert len(project.pending()) == 1
    install(sandbox)
    for line in ('eval "$(kronicle shim env)"; terraform apply', ".git/hooks/pre-push o u"):
        assert "prod-b" in project.run(line).stderr
    assert (len(project.pending()), sandbox.home.exists()) == (1, False)


def test_after_home_moves_without_the_store_install_declines(sandbox):
    install(sandbox)
    sandbox.data.rename(sandbox.root / "left")
    move_home(sandbox)
    result = sandbox.run("kronicle shim install")
    assert (result.exit_code, "--data-dir" in result.stderr, sandbox.home.exists()) == (1, True, False)
    install(sandbox, "--data-dir", sandbox.root / "left")


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root, to stand for sudo")
@pytest.mark.parametrize(
    "line",
    [
        "shim install --git-hook",
        "shim install --dir ~/a/b --data-dir ~/c/d",
        "setup --mcp claude codex copilot",
        "setup claude && kronicle setup --team claude && echo $START | kronicle hook claude",
    ],
)
def test_root_in_a_users_home_leaves_everything_to_the_user(project, sandbox, line):
    script(project.path / ".git/hooks/pre-push", "")
    script(project.path / ".git/hooks/pre-commit", "")
    sandbox.run(["chown", "-R", "1234:1234", sandbox.home, project.path]).ok()
    start = '{"session_id": "s1", "hook_event_name": "SessionStart", "source": "startup"}'
    project.run(f"kronicle {line}", SUDO_UID=1234, START=start).ok()
    paths = [*sandbox.home.rglob("*"), *project.path.rglob("*")]
    assert [path for path in paths if path.lstat().st_uid != 1234] == []


def test_kronicle_lites_variable_is_said_to_be_unused(project, sandbox):
    lite = {"KRONICLE_LITE_DATA_DIR": sandbox.root / "lite"}
    assert "KRONICLE_LITE_DATA_DIR is not used" in project.read("runbook.md", **lite).stderr
    assert project.read("runbook.md", KRONICLE_DATA_DIR=sandbox.data, **lite).stderr == ""
    assert not (sandbox.root / "lite").exists()
