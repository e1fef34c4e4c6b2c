"""`shim install` and `shim uninstall`: what they write, keep and leave alone."""

import json

import pytest

from tests.support.shims import install, script, settings, snapshot

ODD = 'a b\'s $HOME `id` 100% é "q" \\ @TOOL@ *'


@pytest.fixture(autouse=True)
def only_our_tools(sandbox):
    sandbox.env["PATH"] = f"{sandbox.shims}:{sandbox.bin}"


def shims_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.is_file())


def config(sandbox):
    return json.loads((sandbox.home / ".config/kronicle/config.json").read_text())


def test_only_tools_that_exist_are_shimmed_and_a_reinstall_follows_them(sandbox):
    sandbox.fake("terraform")
    assert install(sandbox, "--json").json["tools"] == ["git", "terraform"]
    assert sandbox.run("command -v helm").exit_code != 0
    (sandbox.bin / "terraform").rename(sandbox.bin / "helm")
    install(sandbox)
    assert shims_in(sandbox.shims) == ["git", "helm"]


def test_a_reinstall_with_a_shorter_path_keeps_the_shims_of_tools_that_still_exist(sandbox):
    tool = script(sandbox.root / "nvm/npm", "")
    install(sandbox, PATH=f"{sandbox.bin}:{tool.parent}")
    assert [install(sandbox, "--json").json["tools"] for _ in range(2)] == [["git", "npm"]] * 2
    tool.unlink()
    assert install(sandbox, "--json").json["tools"] == ["git"]


def test_tools_named_in_world_are_shimmed_too(project, sandbox):
    calls = sandbox.fake("just")
    install(sandbox, "--world", "just release, make  publish", "--world", "ship")
    assert shims_in(sandbox.shims) == ["git", "just", "make", "ship"]
    project.make_stale()
    assert [project.run(f"just {word}").exit_code for word in ("build", "release")] == [0, 77]
    assert calls() == ["build"]


def test_settings_pending_changes_and_the_log_outlast_a_reinstall_and_an_uninstall(project, sandbox):
    sandbox.fake("just")
    install(sandbox, "--mode", "warn", "--world", "just release", "--on-timeout", "deny", "--fetch", "5m")
    first = settings(sandbox.shims)
    project.make_stale()
    project.run("just release").ok()
    install(sandbox, "--git-hook", cwd=project.path)
    project.kronicle("shim", "uninstall").ok()
    assert shims_in(sandbox.shims) == []
    install(sandbox)
    assert (settings(sandbox.shims), first["fetch_seconds"]) == (first, 300)
    assert "just release" in project.kronicle("shim", "log").ok().stdout
    assert "prod-b" in project.run("just release").ok().stderr


def test_every_setting_can_be_undone(sandbox):
    install(sandbox)
    fresh = settings(sandbox.shims), shims_in(sandbox.shims)
    changes = "--commands helm --world x --mode warn --on-error deny --on-timeout deny --pending-actor a,b"
    install(sandbox, *changes.split(), "--windows", "--fetch", "90s", "--store", "postgresql://127.0.0.1/k")
    assert shims_in(sandbox.shims) == ["helm", "helm.cmd", "helm.ps1", "x", "x.cmd", "x.ps1"]
    undo = "--commands= --world= --mode deny --on-error allow --on-timeout allow --pending-actor="
    install(sandbox, *undo.split(), "--no-windows", "--fetch", "0", "--store=")
    assert ((settings(sandbox.shims), shims_in(sandbox.shims)), config(sandbox)) == (fresh, {})


def test_pending_actor_and_all_readers_replace_each_other(sandbox):
    def who(*flags):
        install(sandbox, *flags)
        return [settings(sandbox.shims)[key] for key in ("pending_actors", "all_readers")]

    assert who("--pending-actor", "a, b") == [["a", "b"], False]
    assert who("--all-readers") == [[], True]
    assert who("--pending-actor", "c") == [["c"], False]


def test_the_stores_password_is_written_nowhere(sandbox):
    result = install(sandbox, "--store", "postgresql://me:hunter2@127.0.0.1/k")
    assert "PGPASSWORD" in result.stderr
    assert config(sandbox)["store"] == settings(sandbox.shims)["store"] == "postgresql://me@127.0.0.1/k"
    assert "hunter2" not in repr([result, snapshot(sandbox.home)])


def test_odd_folders_work_and_are_remembered(project, sandbox):
    shims, data = sandbox.root / f"shims {ODD}", sandbox.root / f"data {ODD}"
    calls = sandbox.fake("terraform")
    install(sandbox, "--dir", shims, "--data-dir", data, "--git-hook", cwd=project.path)
    assert config(sandbox) == {"shim_dir": str(shims), "data_dir": str(data)}
    project.make_stale()
    steps = 'eval "$(kronicle shim env)"; terraform version; HOME=/nowhere terraform apply'
    assert (project.run(steps).exit_code, calls()) == (77, ["version"])
    assert project.run(".git/hooks/pre-push origin url").exit_code == 77
    sandbox.run("kronicle shim uninstall").ok()
    assert (shims_in(shims), (project.path / ".git/hooks/pre-push").exists()) == ([], False)


def test_other_files_in_the_folder_are_never_touched(sandbox):
    folder = sandbox.home / "bin"
    script(folder / "helm", "echo mine")
    script(folder / "git.cmd", "echo mine")
    before = snapshot(folder)
    install(sandbox, "--dir", folder, "--commands", "git,tofu")
    theirs = script(folder / "tofu", "echo replaced since")
    install(sandbox, "--commands", "git")
    sandbox.run("kronicle shim uninstall").ok()
    assert before.items() <= snapshot(folder).items()
    assert (shims_in(folder), "replaced" in theirs.read_text()) == (["git.cmd", "helm", "tofu"], True)


@pytest.mark.parametrize(
    "flags",
    [
        ["--dir", "bin"],
        ["--dir", "a:b"],
        ["--dir", "bin/git/below"],
        ["--data-dir", "bin/git/below"],
        ["--commands", "../git"],
        ["--commands", "git terraform"],
        ["--commands", "kronicle"],
        ["--world", "$(id) x"],
        ["--pending-actor", "a", "--all-readers"],
        ["--fetch", "soon"],
        ["--store", "mysql://127.0.0.1/k"],
        ["--windows", "--data-dir", 'a"b'],
    ],
    ids=" ".join,
)
def test_what_cannot_be_installed_gets_one_line_and_writes_nothing(sandbox, flags):
    before = snapshot(sandbox.root)
    result = sandbox.run(["kronicle", "shim", "install", *flags])
    assert result.exit_code in (1, 2)
    assert (result.stderr.count("\n"), "internal error" in result.stderr) == (1, False)
    assert snapshot(sandbox.root) == before


def test_damaged_settings_do_not_stop_an_uninstall(project, sandbox):
    install(sandbox, "--git-hook", cwd=project.path)
    (sandbox.shims / ".kronicle/settings.json").write_text("{")
    assert "damaged" in project.kronicle("shim", "uninstall").ok().stdout
    assert (shims_in(sandbox.shims), (project.path / ".git/hooks/pre-push").exists()) == ([], False)


def test_uninstalling_nothing_is_harmless(sandbox):
    assert sandbox.run("kronicle shim uninstall --json").ok().json["tools"] == []
    assert not sandbox.data.exists()
