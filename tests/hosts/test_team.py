"""`setup --team`: the files that it writes, and their commands on teammates' machines."""

import json
import shutil
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kronicle_shims.front.hosts import HOSTS, hooks_file
from kronicle_shims.hosts.settings import hooks
from tests.hosts.test_registered_hooks import AGENTS, FILES, OFFLINE, call
from tests.hosts.test_setup import put, snapshot
from tests.support.host_payloads import Claude, Codex, Copilot, Cursor
from tests.support.sandbox import KRONICLE
from tests.support.team import clone, commit_team_files


def registered(path, event, key=""):
    [item] = json.loads(Path(path).read_text())["hooks"][event]
    return item[key] if key else hooks.commands_in(item)[0]


def answers(project, files, event, payload, way="sh"):
    """What each file's hook says, when the host runs them side by side."""
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda path: call(project, way, registered(path, event), payload), files))


def hooks_of(project, host, way="sh"):
    """The team's commands. The first is that of a session's start."""
    path, key = hooks_file(host, str(project.path)), "powershell" if way == "pwsh" else ""
    return [registered(path, hook.event, key) for hook in hooks.settings_of(host).hooks]


def start(project, host="claude", way="sh"):
    """What the team's hook tells a new session."""
    agent, event = AGENTS[host](project), hooks.settings_of(host).hooks[0].event
    command = hooks_of(project, host, way)[0]
    return agent.context(call(project, way, command, agent.payload(event, source="startup")))


@pytest.fixture
def team(project):
    project.write("CLAUDE.md", "Release from main.\n")
    commit_team_files(project, "claude")
    return clone(project)


def test_the_files_name_no_machine_and_remove_in_any_clone_undoes_them(project):
    before = snapshot(project.path)
    project.add_origin()
    report = project.kronicle("setup", "--team", *HOSTS, "--mcp", "--json").ok().json
    assert {host["proof"]["result"] for host in report["hosts"]} == {"refused"}
    written = str([text for path, text in snapshot(project.path).items() if path not in before])
    assert not any(str(path) in written for path in (project.sandbox.root, sys.prefix, "launch.py"))
    assert tomllib.loads((project.path / ".kronicle.toml").read_text()) == {"upstream": "origin/main"}
    assert not snapshot(project.sandbox.home).keys() - {project.sandbox.home / ".gitconfig"}
    project.run("git add . && git commit -qm team && git push -q").ok()

    theirs = clone(project)
    theirs.kronicle("setup", "--team", "claude", "codex", "--mcp", SHELL="/usr/bin/fish").ok()
    assert theirs.run("git status --porcelain").stdout == ""
    assert "--team --remove" in theirs.kronicle("setup", "--remove").ok().stdout
    theirs.kronicle("setup", "--team", "--remove", "claude").ok()
    assert (theirs.path / ".kronicle.toml").exists()
    theirs.kronicle("setup", "--team", "--remove").ok()
    assert sorted(path.name for path in theirs.path.iterdir()) == [".git", "runbook.md"]


@pytest.mark.parametrize(
    ("history", "upstream"),
    [
        ("git branch -m trunk && git checkout -qb topic", "origin/trunk"),
        (
            "git push -q ../r.git main main:live && git remote add origin ../r.git && git fetch -q",
            "origin/main",
        ),
        (
            "git push -q ../r.git main main:live && git remote add origin ../r.git && git fetch -q "
            "&& git remote set-head origin live",
            "origin/live",
        ),
        ("git remote add hub ../r.git && git push -q hub main", None),
    ],
)
def test_upstream_is_the_default_branch_as_a_clone_names_it(project, history, upstream):
    project.run(f"git init -q --bare ../r.git && {history}").ok()
    told = project.kronicle("setup", "--team", "claude").ok().stdout
    assert tomllib.loads((project.path / ".kronicle.toml").read_text()).get("upstream") == upstream
    assert ("Set `upstream`" in told) == (upstream is None)


def test_a_policy_that_people_wrote_is_kept_and_an_ignored_file_is_named(project):
    policy = project.write(".kronicle.toml", 'upstream = "origin/main"\n')
    project.write(".gitignore", ".claude/\n")
    assert "git add -f" in project.kronicle("setup", "--team", "claude").ok().stdout
    project.kronicle("setup", "--team", "--remove").ok()
    assert policy.read_text() == 'upstream = "origin/main"\n'


def test_a_teams_hooks_replace_those_of_one_machine_and_never_the_reverse(project):
    assert "do not commit" in project.kronicle("setup", "--project", "codex", "claude", "--mcp").ok().stderr
    project.kronicle("setup", "--team", "codex", "claude").ok()
    written = snapshot(project.path)
    assert str(project.sandbox.home) not in str(written.values())
    assert "team's hooks" in project.kronicle("setup", "--project", "claude").stderr
    project.kronicle("setup", "--project", "--remove").ok()
    assert snapshot(project.path) == written


def test_what_cannot_be_committed_is_refused(project):
    assert (
        "no git repository" in project.kronicle("setup", "--team", "claude", cwd=project.sandbox.bin).stderr
    )
    (project.path / ".claude").symlink_to(put(project.sandbox, ".claude/settings.json", "{}").parent)
    assert "Nothing was changed" in project.kronicle("setup", "--team", "claude").stderr
    assert (project.sandbox.home / ".claude/settings.json").read_text() == "{}"


def test_a_teammates_first_session_makes_the_store_and_the_shims_and_says_so(team):
    before = snapshot(team.sandbox.home)
    assert str(team.sandbox.data) in start(team)
    assert start(team) == ""
    assert snapshot(team.sandbox.home) == before
    team.edit("CLAUDE.md", "main", "staging")
    assert Claude(team).run("git push").exit_code == 77
    team.kronicle("shim", "uninstall").ok()
    assert start(team) == "" and not (team.sandbox.shims / "git").exists()


def test_a_clone_of_one_branch_is_given_the_command_that_fetches_upstream(team):
    team.run("git checkout -qb topic && git push -q origin topic").ok()
    team.run("git remote set-branches origin topic && git branch -qrd origin/main").ok()
    team.read("runbook.md")
    refusal = team.pulse("--", "git", "push").stderr
    team.run(refusal.partition("Fetch it with `")[2].partition("`")[0]).ok()
    team.pulse("--", "git", "push").ok()


def test_files_that_git_checked_out_with_crlf_are_already_set_up(project):
    project.kronicle("setup", "--team", "opencode").ok()
    project.edit(".opencode/plugins/kronicle.js", "\n", "\r\n")
    assert "already set up" in project.kronicle("setup", "--team", "opencode").ok().stdout


@pytest.mark.parametrize("shims_too", [False, True])
def test_a_store_that_their_config_remembers_is_never_made_afresh(team, shims_too):
    store = team.sandbox.root / "volume/store"
    team.kronicle("shim", "install", "--data-dir", store).ok()
    shutil.rmtree(store)
    if shims_too:
        shutil.rmtree(team.sandbox.shims)
    assert "is gone" in start(team)
    agent, files = Claude(team), [team.path / ".claude/settings.json"]
    push = agent.payload("PreToolUse", tool_name="Bash", tool_input={"command": "git push"})
    assert "is gone" in str(answers(team, files, "PreToolUse", push))
    assert not store.exists() and not (team.sandbox.data / "ledger.sqlite3").exists()


@pytest.mark.parametrize(
    ("host", "way"),
    [
        ("claude", "sh"),
        ("codex", "bash"),
        ("codex", "fish"),
        ("gemini", "bash"),
        ("cursor", "sh-here-document"),
        ("copilot", "pwsh"),
    ],
)
def test_without_a_working_kronicle_only_the_start_says_so(project, host, way):
    project.kronicle("setup", "--team", host).ok()
    program = project.sandbox.bin / "kronicle"
    program.unlink()
    assert "`pipx install --force .`" in start(project, host, way)
    later = hooks_of(project, host, way)
    assert call(project, way, later[-1], {}) == {}
    program.write_text("#!/gone/python\n")
    program.chmod(0o755)
    assert "upgrade" in start(project, host, way)
    assert call(project, way, later[-1], {}) == {}


def test_powershell_gets_the_payload_to_the_hook_and_survives_claudes_command(project):
    project.kronicle("setup", "--team", "copilot", "claude").ok()
    project.make_stale(KRONICLE_ACTOR="copilot:s1")
    agent = Copilot(project)
    command = registered(project.path / ".github/hooks/kronicle.json", "preToolUse", "powershell")
    agent.send = lambda payload: call(project, "pwsh", command, payload)
    assert "café" in agent.refusal(agent.before("git push origin café"))
    project.sandbox.link("pwsh")
    command = registered(project.path / ".claude/settings.json", "PreToolUse")
    project.run(
        [(project.sandbox.bin / "pwsh").readlink(), "-NoProfile", "-Command", command], **OFFLINE
    ).ok()


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_with_both_a_users_and_a_teams_hooks_one_answers_and_either_will_do(project, kind):
    for scope in (["--team"], []):
        project.kronicle("setup", *scope, kind.host).ok()
    project.make_stale(KRONICLE_ACTOR=f"{kind.host}:s1")
    agent = kind(project)
    files = [folder / FILES[kind.host] for folder in (project.path, project.sandbox.home)]

    def refusals(files, line="git push"):
        push = agent.payload("PreToolUse", tool_name="Bash", tool_input={"command": line})
        return sum(bool(agent.refusal(answer)) for answer in answers(project, files, "PreToolUse", push))

    assert [refusals(files) for _ in range(3)] == [1, 1, 1]
    for number, trusted in enumerate(files):
        assert [refusals([trusted], f"git push r{number}") for _ in range(2)] == [1, 1]


def test_a_host_that_also_runs_claudes_hooks_is_answered_by_its_own(project):
    project.kronicle("setup", "--team", "claude").ok()
    project.make_stale(KRONICLE_ACTOR="cursor:s1")
    guest = Cursor(project, via="claude")
    command = registered(project.path / ".claude/settings.json", "PreToolUse")
    guest.send = lambda payload: call(project, "sh", command, payload)
    assert guest.refusal(guest.before("git push"))
    project.kronicle("setup", "--team", "cursor").ok()
    assert guest.before("git push") == {}


def test_committed_hooks_that_lack_a_tool_are_named_with_the_teams_fix(team):
    team.edit(".claude/settings.json", "|PowerShell", "")
    assert "kronicle setup claude --team" in start(team)


def test_codexs_advice_has_the_path_that_its_login_shell_may_drop(project):
    project.kronicle("setup", "--team", "codex").ok()
    project.make_stale(KRONICLE_ACTOR="codex:s1")
    agent = Codex(project)
    agent.send = lambda payload: answers(project, [project.path / FILES["codex"]], "PreToolUse", payload)[0]
    assert f"{KRONICLE} read --pending" in agent.refusal(agent.before("git push"))


@pytest.mark.parametrize(
    ("policy", "told"),
    [
        ('min_version = "99.1"\nlater_key = 1', "upgrade"),
        ('min_version = "0.10"', "upgrade"),
        ('min_version = "0.2"\nmode = "warn"', "`mode` is not a known key"),
        ("min_version = 0.2", "must be a version"),
        ('min_version = "0.2.0"', ""),
    ],
)
def test_an_older_kronicle_says_upgrade_before_it_complains_of_keys(project, policy, told):
    project.read("runbook.md")
    project.write(".kronicle.toml", policy)
    result = project.pulse("--", "git", "push")
    assert result.exit_code == (77 if told else 0) and told in result.stderr
    assert "later_key" not in result.stderr


def test_a_teams_ordinary_hook_imports_only_the_front(team):
    start(team)
    payload = json.dumps(Claude(team).payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}))
    argv = [sys.executable, "-X", "importtime", KRONICLE, "hook", "claude", "--team"]
    imported = [team.run(argv, input=payload, KRONICLE_ACTOR=None).ok().stderr for _ in range(2)][-1]
    assert "front.doubled_hooks" in imported
    assert "platformdirs" not in imported and "kronicle_shims.gate" not in imported
