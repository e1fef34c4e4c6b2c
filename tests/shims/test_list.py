"""Which tools have a shim: by default, after `--add` and `--drop`, at a session's start, and by `shim explain`."""

import shutil

import pytest

from tests.support.host_payloads import Claude
from tests.support.shims import install, script, snapshot


@pytest.fixture(autouse=True)
def only_our_tools(sandbox):
    sandbox.env["PATH"] = f"{sandbox.shims}:{sandbox.bin}"


def tools(sandbox, *flags):
    return install(sandbox, "--json", *flags).json["tools"]


def shims(sandbox):
    return sorted(path.name for path in sandbox.shims.iterdir() if path.is_file())


def test_every_installed_tool_with_rules_is_shimmed_but_transports_and_launchers(sandbox):
    for name in ("gh", "aws", "curl", "ssh", "npx", "mystery"):
        sandbox.fake(name)
    assert tools(sandbox, "--world", "./deploy.sh,mcp:wiki/*") == ["git", "aws", "gh"]


def test_add_and_drop_change_the_list_and_commands_replaces_it(sandbox):
    sandbox.fake("gh")
    assert tools(sandbox, "--add", "knife,curl", "--drop", "gh") == ["git", "knife", "curl"]
    assert tools(sandbox, "--drop", "curl") == tools(sandbox) == ["git", "knife"]
    assert tools(sandbox, "--add", "gh") == ["git", "gh", "knife"]
    assert "Removed 2 shims: gh, knife" in install(sandbox, "--commands", "git").stdout
    assert tools(sandbox, "--drop", "git") == []
    assert tools(sandbox, "--commands", "") == ["git", "gh"]


@pytest.mark.parametrize(
    "flags",
    [
        "--add a --drop a",
        "--add ../a",
        "--add kronicle",
        "--local mcp:",
        "--world mcp:a/",
        "--world mcp__a__b",
    ],
)
def test_a_bad_list_changes_nothing(sandbox, flags):
    before = snapshot(sandbox.root)
    result = sandbox.run(["kronicle", "shim", "install", *flags.split()])
    assert (result.exit_code, result.stderr.count("\n"), snapshot(sandbox.root)) == (2, 1, before)


def test_a_real_tool_in_the_shims_folder_only_goes_without_a_shim(project, sandbox):
    real = script(sandbox.shims / "gh", "echo mine")
    assert "gh has no shim" in install(sandbox).stdout
    Claude(project).start()
    assert "echo mine" in real.read_text()


def test_a_session_shims_a_tool_that_has_appeared(project, sandbox):
    install(sandbox, "--drop", "aws")
    calls, _ = sandbox.fake("gh"), sandbox.fake("aws")
    Claude(project).start()
    assert shims(sandbox) == ["gh", "git"]
    project.make_stale()
    assert ([project.run(f"gh pr {verb} 1").exit_code for verb in ("merge", "view")], calls()) == (
        [77, 0],
        ["pr view 1"],
    )


def test_a_session_rewrites_an_older_shim_and_keeps_a_fixed_list(project, sandbox):
    install(sandbox, "--commands", "git")
    sandbox.fake("gh")
    shim = sandbox.shims / "git"
    current = shim.read_text()
    shim.write_text(current.replace("is_local", "was_local"))
    Claude(project).start()
    assert (shims(sandbox), shim.read_text()) == (["git"], current)
    written = shim.stat().st_ino
    Claude(project, "s2").start()
    assert shim.stat().st_ino == written


def test_a_session_brings_back_neither_uninstalled_shims_nor_a_deleted_store(project, sandbox):
    install(sandbox)
    sandbox.fake("gh")
    shutil.rmtree(sandbox.data)
    start = '{"hook_event_name": "SessionStart", "session_id": "s"}'
    project.kronicle("hook", "claude", input=start).ok()
    assert project.run("gh pr merge 1").exit_code == 77
    project.kronicle("shim", "uninstall").ok()
    project.kronicle("hook", "claude", input=start).ok()
    assert shims(sandbox) == []


def test_explain_names_the_layers_that_would_catch_each_command(project, sandbox):
    def layers(*words):
        found = project.kronicle("shim", "explain", "--json", "--", *words).ok().json
        return found["class"], [" ".join(command["layers"]) for command in found["commands"]]

    line = "git add . && git push; sudo git push --no-verify; ./deploy.sh"
    assert layers(line) == ("world", [""] * 4)
    assert "none would catch it" in project.kronicle("shim", "explain", "mcp:wiki/put_page").ok().stdout
    install(sandbox, "--git-hook", cwd=project.path)
    assert layers(line) == ("world", ["", "shim pre-push", "", ""])
    project.kronicle("setup", "claude").ok()
    assert layers(line) == ("world", ["", "host shim pre-push", "host", "host"])
    assert layers("git $VERB") == ("world", ["shim"])
    assert layers("mcp__wiki__frobnicate") == ("unsure", ["host"])
    assert layers("echo", "a; git push") == layers("") == ("local", [""])
    project.write(".kronicle.toml", 'world = ["git commit"]')
    assert layers("git", "commit") == ("world", ["host"])
