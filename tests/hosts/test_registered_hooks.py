"""The commands that setup registers, called as each host calls them, and hooks left by an older release."""

import json
import shlex
import sys

import pytest

from kronicle_shims.hosts.settings import hooks
from tests.support.host_payloads import Claude, Codex, Copilot, Cursor, Gemini
from tests.support.programs import need

AGENTS = {agent.host: agent for agent in (Claude, Codex, Gemini, Cursor, Copilot)}
FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".copilot/hooks/kronicle.json",
}
OFFLINE = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
# The shell, its script, and whether the payload comes on stdin.
HERE_DOCUMENT = "{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"
CALLS = {
    "sh": ("sh", "{command}", True),
    "bash": ("bash", "{command}", True),
    "fish": ("fish", "{command}", True),
    "sh-here-document": ("sh", HERE_DOCUMENT, False),
    "bash-here-document": ("bash", HERE_DOCUMENT, False),
    "pwsh": ("pwsh", "{command}", True),
    "pwsh-pipe": ("pwsh", "@'\n{payload}\n'@ | {command}", False),
    "pwsh-call": ("pwsh", "@'\n{payload}\n'@ | & {command}", False),
    "pwsh-block": ("pwsh", "@'\n{payload}\n'@ | & {{ $input | {command} }}", False),
}


def call(project, way, command, payload):
    shell, script, on_stdin = CALLS[way]
    text = json.dumps(payload, ensure_ascii=False)
    options = ["-NoProfile", "-Command"] if shell == "pwsh" else ["-c"]
    argv = [need(shell), *options, script.format(command=command, payload=text)]
    result = project.run(argv, input=text if on_stdin else "", KRONICLE_ACTOR=None, **OFFLINE).ok()
    return result.json if result.stdout else {}


def registered(project, host, event, way):
    """Setup writes PowerShell for the other hosts only on Windows."""
    item = json.loads((project.sandbox.home / FILES[host]).read_text())["hooks"][event][-1]
    if not way.startswith("pwsh"):
        return hooks.commands_in(item)[0]
    hook = next(hook for hook in hooks.settings_of(host).hooks if hook.event == event)
    return item.get("powershell") or hooks.powershell_command(host, hook, str(project.sandbox.shims))


@pytest.mark.parametrize(
    ("host", "via", "event", "way"),
    [
        ("claude", "claude", "PreToolUse", "sh"),
        ("codex", "codex", "PreToolUse", "bash"),
        ("gemini", "gemini", "BeforeTool", "bash"),
        ("gemini", "gemini", "BeforeTool", "pwsh"),
        ("copilot", "copilot", "preToolUse", "bash"),
        ("copilot", "copilot", "preToolUse", "pwsh"),
        ("cursor", "claude", "PreToolUse", "sh-here-document"),
        *(("cursor", "cursor", "beforeShellExecution", way) for way in CALLS if "-" in way),
    ],
)
def test_the_payload_reaches_the_hook_and_its_denial_the_host(project, host, via, event, way):
    project.kronicle("setup", via).ok()
    project.make_stale(KRONICLE_ACTOR=f"{host}:s1")
    agent = AGENTS[host](project)
    agent.send = lambda payload: call(project, way, registered(project, via, event, way), payload)
    assert "café" in agent.refusal(agent.before("git push origin café"))


@pytest.mark.parametrize(
    ("host", "event", "way"),
    [
        ("claude", "SessionStart", "sh"),
        ("codex", "PostToolUse", "bash"),
        ("gemini", "AfterTool", "bash"),
        ("cursor", "postToolUse", "sh-here-document"),
        ("cursor", "sessionStart", "pwsh-call"),
        ("copilot", "postToolUse", "bash"),
    ],
)
def test_the_agent_is_told_that_python_is_gone_until_the_shims_are_uninstalled(project, host, event, way):
    project.kronicle("setup", host).ok()
    command = registered(project, host, event, way).replace(sys.executable, "/gone/python")
    answer = call(project, way, command, {})
    assert "nothing that you read is being recorded" in AGENTS[host](project).context(answer)
    assert answer.get("hookSpecificOutput", {}).get("hookEventName", event) == event
    project.kronicle("shim", "uninstall").ok()
    assert call(project, way, command, {}) == {}


def test_a_launcher_that_fails_is_told_of_and_one_that_is_gone_is_not(project):
    project.kronicle("setup", "claude").ok()
    command = registered(project, "claude", "PreToolUse", "sh")
    launcher = project.sandbox.shims / ".kronicle/launch.py"
    launcher.write_text("raise SystemExit(2)")
    assert "cannot start" in Claude(project).context(call(project, "sh", command, {}))
    launcher.unlink()
    result = project.run(command, input="{}")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "")


def context_at_start(project, host):
    agent = AGENTS[host](project)
    name = "sessionStart" if host in ("cursor", "copilot") else "SessionStart"
    return agent.context(agent.hook(name, source="startup"))


def as_first_released(project, host):
    """Rewrites the host's hooks as 0.1.0 registered them."""
    project.kronicle("setup", host).ok()
    path = project.sandbox.home / FILES[host]
    settings = json.loads(path.read_text().replace("|PowerShell", ""))
    launcher = shlex.quote(str(project.sandbox.shims / ".kronicle/launch.py"))
    old = (
        f"[ -f {launcher} ] && KRONICLE_HOST_PID=$PPID {sys.executable} -I -S {launcher} hook {host}; exit 0"
    )
    settings["hooks"] = {name: items for name, items in settings["hooks"].items() if "subagent" not in name}
    for (item,) in settings["hooks"].values():
        item.get("hooks", [item])[0]["bash" if host == "copilot" else "command"] = old
    path.write_text(json.dumps(settings, indent=2))
    return path


@pytest.mark.parametrize(
    ("host", "unguarded"),
    [
        ("claude", "PowerShell"),
        ("copilot", "sub-agents"),
        ("cursor", "every read and command"),
        ("codex", "Python"),
        ("gemini", "Python"),
    ],
)
def test_what_older_hooks_leave_unguarded_is_named_until_setup_replaces_them(project, host, unguarded):
    path = as_first_released(project, host)
    told = project.kronicle("doctor", "--json").stdout.partition("hooks-outdated")[2].partition("}")[0]
    assert unguarded in told and f"kronicle setup {host}" in told
    assert unguarded in context_at_start(project, host)
    project.kronicle("setup", host).ok()
    assert context_at_start(project, host) == ""
    assert {len(items) for items in json.loads(path.read_text())["hooks"].values()} == {1}
    assert "hooks-outdated" not in project.kronicle("doctor", "--json").stdout


def test_remove_takes_out_older_hooks(project):
    paths = [as_first_released(project, host) for host in FILES]
    project.kronicle("setup", "--remove").ok()
    assert not any(path.exists() for path in paths)
