"""The hooks that each host needs: their events, what each one guards, and the command that the host runs."""

import json
import os
import re
import shlex
import sys
from dataclasses import dataclass, field

from kronicle_shims.front.calls import HOST_PID
from kronicle_shims.front.payload import Payload
from kronicle_shims.hosts import events
from kronicle_shims.hosts.hook import adapter_for
from kronicle_shims.hosts.loading.folders import user_folder
from kronicle_shims.shims import layout


@dataclass(frozen=True)
class Hook:
    """`guards` names what is unguarded without it, and `tools` does so for each part of its matcher.

    With `tells`, the host gives its answer to the model.
    """

    event: str
    guards: str
    tools: dict[str, str] = field(default_factory=dict)
    tells: bool = False


_LAUNCH = "the instruction files loaded at launch"
_LOADED = "instruction files loaded later"
_READS = "the files that the agent reads"
_EDITS = "the agent's own edits"
_COMMANDS = "shell commands that meet no shim"
_FAILED = "what a failed command printed"
_END = "the end of a session"
_SUB_AGENTS = "sub-agents"
_MCP = "reads through kronicle's MCP server"

HOOKS = {
    "claude": [
        Hook("SessionStart", _LAUNCH, tells=True),
        Hook("SessionEnd", _END),
        Hook("SubagentStart", _SUB_AGENTS),
        Hook("SubagentStop", _SUB_AGENTS),
        Hook("InstructionsLoaded", _LOADED),
        Hook("PostToolUse", _READS, tells=True),
        Hook("PostToolUseFailure", _FAILED),
        Hook(
            "PreToolUse",
            _COMMANDS,
            {"Bash": _COMMANDS, "PowerShell": "commands of the PowerShell tool", "mcp__kronicle__.*": _MCP},
            tells=True,
        ),
    ],
    "codex": [
        Hook("SessionStart", _LAUNCH, tells=True),
        Hook("SubagentStart", _SUB_AGENTS),
        Hook("SubagentStop", _SUB_AGENTS),
        Hook("PostToolUse", _READS, tells=True),
        Hook("PreToolUse", _COMMANDS, {"Bash": _COMMANDS, "mcp__kronicle__.*": _MCP}, tells=True),
        Hook("SessionEnd", _END),
    ],
    "gemini": [
        Hook("SessionStart", _LAUNCH, tells=True),
        Hook("SessionEnd", _END),
        Hook("AfterTool", _READS, tells=True),
        Hook("BeforeTool", _COMMANDS, {"run_shell_command": _COMMANDS, "mcp_kronicle_.*": _MCP}),
    ],
    "cursor": [
        Hook("sessionStart", _LAUNCH, tells=True),
        Hook("sessionEnd", _END),
        Hook("beforeSubmitPrompt", _LOADED),
        Hook("beforeShellExecution", _COMMANDS),
        Hook("afterShellExecution", _READS),
        Hook("beforeReadFile", _READS),
        Hook("afterFileEdit", _EDITS),
        Hook("postToolUse", _READS, tells=True),
    ],
    "copilot": [
        Hook("sessionStart", _LAUNCH, tells=True),
        Hook("sessionEnd", _END),
        Hook("subagentStart", _SUB_AGENTS),
        Hook("subagentStop", _SUB_AGENTS),
        Hook("preToolUse", _COMMANDS),
        Hook("postToolUse", _READS, tells=True),
    ],
}
_FILES = {"codex": ("hooks.json",), "cursor": ("hooks.json",), "copilot": ("hooks", "kronicle.json")}
_OUR_HOOK = re.compile(r"\.kronicle[/\\]launch\.py'? hook \w+")
_CANNOT_START = (
    "kronicle: its Python is gone or cannot start it, so nothing that you read is being recorded and no command "
    "is checked. Tell the user to reinstall kronicle, and then to run kronicle setup."
)


def settings_folder(host: str, project: str) -> str:
    """`project` is a root folder, or "" for the user's own settings."""
    in_project = ".github" if host == "copilot" else f".{host}"
    return os.path.join(project, in_project) if project else user_folder(host)


def hooks_file(host: str, project: str) -> str:
    return os.path.join(settings_folder(host, project), *_FILES.get(host, ("settings.json",)))


def has_our_hook(text: str) -> bool:
    return _OUR_HOOK.search(text.replace("\\\\", "\\")) is not None


def commands_in(item: object) -> list[str]:
    """One for each hook. Claude, Codex and Gemini group their hooks. For the others an item is one hook."""
    group = Payload(item)
    return [hook.text("command", "bash") for hook in group.children("hooks") or [group]]


def command(host: str, hook: Hook, shim_dir: str) -> str:
    """Exits 0 whatever is missing: for some hosts, any other exit stops the tool.

    The hook itself always exits 0, so a failure means that it could not start. The agent is told of that,
    unless the shims were uninstalled.
    """
    if sys.platform == "win32" and host not in ("claude", "copilot"):
        return powershell_command(host, hook, shim_dir)
    python, launcher, shims, answer = map(shlex.quote, _words(host, hook, shim_dir))
    run = f"{HOST_PID}=$PPID {python} -I -S {launcher} hook {host}"
    if hook.tells:
        run = f"! {run} && [ -d {shims} ] && printf %s {answer}"
    line = f"[ -f {launcher} ] && {run}; exit 0"
    if host == "codex" and os.path.basename(os.environ.get("SHELL", "")) == "fish":
        return line  # Codex may use the login shell, and fish before 4.1 has no braces.
    return f"{{ {line}; }}"  # Cursor appends the payload as a here-document, also to Claude's hooks.


def powershell_command(host: str, hook: Hook, shim_dir: str) -> str:
    """Starts with a command's name, since Cursor puts `PAYLOAD |` or `PAYLOAD | &` before it. Others use stdin."""
    python, launcher, shims, answer = (
        "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'" for word in _words(host, hook, shim_dir)
    )
    run = f"& {python} -I -S {launcher} hook {host}"
    steps = [
        "$global:OutputEncoding = [Text.UTF8Encoding]::new($false)",  # Windows PowerShell pipes ASCII.
        "$piped = @($input)",
        f"try {{ if ($piped) {{ $piped | {run} }} else {{ {run} }} }} catch {{ }}",
    ]
    if hook.tells:
        steps.append(f"if ($LASTEXITCODE -ne 0 -and (Test-Path -LiteralPath {shims})) {{ {answer} }}")
    return f"Invoke-Command {{ if (Test-Path -LiteralPath {launcher}) {{ {'; '.join(steps)} }} }}; exit 0"


def _words(host: str, hook: Hook, shim_dir: str) -> tuple[str, str, str, str]:
    event = events.Event(host, events.AFTER_TOOL, hook.event, "", shim_dir)
    answer = adapter_for(host, Payload({})).inform(event, _CANNOT_START)
    return sys.executable, layout.launcher(shim_dir), layout.markers(shim_dir), json.dumps(answer)
