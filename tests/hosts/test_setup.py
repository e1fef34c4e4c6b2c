import json
import tomllib

import pytest

from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.hosts.settings import jsonc

CLAUDE_SETTINGS = """\
{
    // Mine.
    "model": "opus", /* also mine */
    "sandbox": {},
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}] // keep
    }
}
"""
CODEX_CONFIGS = [
    'shell_environment_policy.inherit = "core"\nmodel = "m"\nsandbox_mode = "read-only"\n',
    '# Mine.\nmodel = "o3" # also mine\n',
    '[sandbox_workspace_write]\nwritable_roots = ["/a"] # mine\n\n[mcp_servers.other]\ncommand = "x"\n',
    'shell_environment_policy = { set = { A = "1" } }\nsandbox_workspace_write.network_access = true\n',
    '[shell_environment_policy]\ninherit = "core"\n\n[tui]\ntheme = "dark"\n',
    '[mcp_servers.a]\ncommand = "a"\n\n[tui]\ntheme = "x"\n\n[mcp_servers.b]\ncommand = "b"\n',
]


def put(sandbox, name, text):
    path = sandbox.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def snapshot(folder):
    own = (".local", ".config", ".git")
    paths = (path for path in folder.rglob("*") if path.relative_to(folder).parts[0] not in own)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def claude_command(sandbox):
    settings = jsonc.loads((sandbox.home / ".claude/settings.json").read_text())
    return settings["hooks"]["PreToolUse"][-1]["hooks"][0]["command"]


@pytest.mark.parametrize("scope", [[], ["--project"]])
def test_setup_is_idempotent_and_remove_undoes_it(project, scope):
    home = project.sandbox.home
    put(project.sandbox, ".zshenv", "export A=1")
    before = snapshot(home), snapshot(project.path)
    first = project.kronicle("setup", *HOSTS, "--mcp", "--json", *scope, SHELL="/bin/zsh").ok().json
    assert first["shims_installed"] and all(host["changed"] for host in first["hosts"])
    assert (snapshot(home) == before[0]) == bool(scope)
    assert (project.sandbox.shims / "git").exists()
    second = project.kronicle("setup", *HOSTS, "--mcp", "--json", *scope, SHELL="/bin/zsh").ok().json
    assert not second["shims_installed"] and not any(host["changed"] for host in second["hosts"])
    project.kronicle("setup", "--remove", *scope).ok()
    assert (snapshot(home), snapshot(project.path)) == before


def test_other_keys_and_comments_are_kept_through_a_link(project):
    real = put(project.sandbox, "dotfiles/claude.json", CLAUDE_SETTINGS)
    real.chmod(0o640)
    (project.sandbox.home / ".claude").mkdir()
    (project.sandbox.home / ".claude/settings.json").symlink_to(real)
    assert [host["host"] for host in project.kronicle("setup", "--json").ok().json["hosts"]] == ["claude"]
    text = real.read_text()
    assert all(comment in text for comment in ("// Mine.", "/* also mine */", "// keep"))
    settings = jsonc.loads(text)
    assert settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] == "lint"
    assert settings["sandbox"]["filesystem"]["allowWrite"] == [str(project.sandbox.data)]
    assert real.stat().st_mode & 0o777 == 0o640
    project.kronicle("setup", "--remove").ok()
    assert real.read_text() == CLAUDE_SETTINGS


@pytest.mark.parametrize("text", CODEX_CONFIGS)
def test_every_way_of_writing_a_toml_table_is_kept(project, text):
    config = put(project.sandbox, ".codex/config.toml", text)
    assert "/hooks" in project.kronicle("setup", "codex", "--mcp").ok().stdout
    settings = tomllib.loads(config.read_text())
    assert str(project.sandbox.data) in settings["sandbox_workspace_write"]["writable_roots"]
    assert all(settings[key] == value for key, value in tomllib.loads(text).items() if isinstance(value, str))
    assert settings["mcp_servers"]["kronicle"]["args"] == ["serve"]
    assert "KRONICLE_ACTOR" in settings["mcp_servers"]["kronicle"]["env_vars"]
    project.kronicle("setup", "codex", "--remove").ok()
    assert config.read_text() == text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", ""),
        (
            ".claude/settings.json",
            '{\r\n  "hooks": {\r\n  },\r\n  "key": "hunter2",\r\n  "sandbox": { }\r\n}',
        ),
        (".cursor/hooks.json", '\ufeff{"hooks": {"stop": [{"command": "hunter2"}]}}'),
        (".codex/config.toml", '\ufeffkey = "hunter2"\r\n\r\n[tui]\r\na = 1\r\n\r\n'),
        (".codex/config.toml", "# No line break"),
    ],
)
def test_remove_gives_back_the_same_bytes(project, name, text):
    path = put(project.sandbox, name, text)
    project.kronicle("setup").ok()
    assert "\r" not in text or b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    assert "hunter2" not in (project.sandbox.home / ".config/kronicle/setup.json").read_text()
    project.kronicle("setup", "--remove").ok()
    assert path.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", '{"hooks": '),
        (".claude/settings.json", "[]"),
        (".claude/settings.json", '{"hooks": {"PreToolUse": "lint"}}'),
        (".claude/settings.json", '{"hooks": null}'),
        (".codex/config.toml", "model = "),
    ],
)
def test_a_file_that_cannot_be_understood_stops_everything(project, name, text):
    put(project.sandbox, name, text)
    before = snapshot(project.sandbox.home)
    result = project.kronicle("setup", "gemini", "claude", "codex")
    assert result.exit_code == 2
    assert name in result.stderr and result.stderr.count("\n") == 1
    assert snapshot(project.sandbox.home) == before
    assert not project.sandbox.shims.exists()


def test_a_dry_run_writes_nothing(project):
    before = set(project.sandbox.root.rglob("*"))
    assert "would change" in project.kronicle("setup", *HOSTS, "--dry-run").ok().stdout
    assert set(project.sandbox.root.rglob("*")) == before


def test_with_no_host_in_sight_setup_says_what_to_do(project):
    result = project.kronicle("setup", PATH=project.sandbox.bin)
    assert result.exit_code == 2
    assert "kronicle run" in result.stderr


def test_what_the_user_adds_later_survives_remove(project):
    project.kronicle("setup", "cursor", "claude").ok()
    cursor, claude = (project.sandbox.home / name for name in (".cursor/hooks.json", ".claude/settings.json"))
    cursor.write_text(jsonc.insert(cursor.read_text(), ("hooks", "sessionEnd"), None, {"command": "mine"}))
    claude.write_text(
        jsonc.insert(claude.read_text(), ("hooks", "SessionEnd", 0, "hooks"), None, {"command": "x"})
    )
    project.kronicle("setup", "--remove").ok()
    assert json.loads(cursor.read_text()) == {"version": 1, "hooks": {"sessionEnd": [{"command": "mine"}]}}
    assert json.loads(claude.read_text()) == {"hooks": {"SessionEnd": [{"hooks": [{"command": "x"}]}]}}


def test_the_users_own_values_are_neither_replaced_nor_removed(project):
    text = f'[sandbox_workspace_write]\nwritable_roots = ["{project.sandbox.data}"]\n\n'
    text += '[shell_environment_policy.set]\nBASH_ENV = "/mine"\n'
    config = put(project.sandbox, ".codex/config.toml", text)
    assert "its own `shell_environment_policy.set.BASH_ENV`" in project.kronicle("setup", "codex").ok().stdout
    project.kronicle("setup", "codex", "--remove").ok()
    assert config.read_text() == text


def test_setup_says_so_where_the_user_has_switched_hooks_off(project):
    put(project.sandbox, ".claude/settings.json", '{"disableAllHooks": true}')
    put(project.sandbox, ".codex/config.toml", "[features]\nhooks = false\n")
    put(project.sandbox, ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}')
    assert project.kronicle("setup").ok().stdout.count("switches all hooks off") == 3
    report = project.kronicle("doctor", "--json").json
    hosts = report.pop("hosts")
    assert [json.dumps(part).count("switches all hooks off") for part in (hosts, report)] == [3, 3]
    project.write(".gemini/settings.json", '{"hooksConfig": {"enabled": true, "disabled": ["kronicle"]}}')
    told = project.kronicle("doctor", "--json").stdout
    assert "hooksConfig.disabled" in told and "hooksConfig.enabled" not in told


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"hooks": null}', "`hooks` is null, not an object"),
        ('{"hooks": {"SessionEnd": null}}', "`hooks.SessionEnd` is null, not a list"),
    ],
)
def test_a_null_is_named_as_the_cause(project, text, cause):
    put(project.sandbox, ".claude/settings.json", text)
    assert cause in project.kronicle("setup", "claude").stderr


def test_an_agent_started_below_a_shim_has_the_shims_and_its_tools_keep_their_path(project):
    sandbox = project.sandbox
    for name, body in {"npm": 'exec "$@"', "helm": "PATH=/mine:$PATH; bash -c 'echo ${PATH%%:*}'"}.items():
        (sandbox.bin / name).write_text(f"#!/bin/sh\nshift; {body}\n")
        (sandbox.bin / name).chmod(0o755)
    project.kronicle("setup", "codex").ok()
    put(sandbox, ".bash_profile", f"PATH={sandbox.bin}:/usr/bin:/bin")
    config = tomllib.loads((sandbox.home / ".codex/config.toml").read_text())
    variables = [f"{name}={value}" for name, value in config["shell_environment_policy"]["set"].items()]

    def agent(session):
        return ["npm", "run", "env", *variables, f"CODEX_THREAD_ID={session}", "bash", "-lc"]

    line = "command -v git; bash -lc 'command -v git'; helm version"
    for start in (agent("one"), [*agent("outer"), '"$@"', "-", *agent("inner")]):
        assert project.run([*start, line]).ok().stdout.split() == [f"{sandbox.shims}/git"] * 2 + ["/mine"]


def test_moving_the_shims_replaces_the_hooks(project):
    project.kronicle("setup", "claude").ok()
    project.kronicle("shim", "install", "--dir", project.sandbox.root / "it's new").ok()
    project.kronicle("setup", "claude").ok()
    settings = json.loads((project.sandbox.home / ".claude/settings.json").read_text())
    assert {len(groups) for groups in settings["hooks"].values()} == {1}
    assert "s new" in claude_command(project.sandbox)
    project.kronicle("setup", "claude", "--remove").ok()
    assert "launch.py" not in str(snapshot(project.sandbox.home))


def test_after_a_move_no_setting_names_the_old_folder(project):
    old = project.sandbox.data / "shims"
    project.kronicle("shim", "install", "--dir", old).ok()
    assert "shim install --move" in project.kronicle("setup", *HOSTS, SHELL="/bin/bash").ok().stdout
    assert str(old) in str(snapshot(project.sandbox.home))
    project.kronicle("shim", "install", "--move").ok()
    told = project.kronicle("setup", *HOSTS, SHELL="/bin/bash").ok().stdout
    assert "its own `" not in told and "--move" not in told
    assert str(old) not in str(snapshot(project.sandbox.home))


def test_a_new_dot_env_never_hides_the_one_with_geminis_key(project):
    put(project.sandbox, ".env", "GEMINI_API_KEY=x\n")
    assert "kronicle shim env" in project.kronicle("setup", "gemini").ok().stdout
    assert not (project.sandbox.home / ".gemini/.env").exists()


def test_only_cursors_shell_gets_the_shims_from_the_rc_file(project):
    project.kronicle("setup", "cursor", SHELL="/bin/bash").ok()
    find_git = ["bash", "-c", ". ~/.bashrc; command -v git"]
    path = f"{project.sandbox.bin}:/usr/bin:/bin"
    assert project.run(find_git, PATH=path).stdout == f"{project.sandbox.bin}/git\n"
    assert project.run(find_git, PATH=path, CURSOR_AGENT="1").stdout == f"{project.sandbox.shims}/git\n"
