"""The hooks that a host needs: their events, what each one guards, and the command that the host runs."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kronicle_shims.front.calls import HOST_PID
from kronicle_shims.front.payload import Payload
from kronicle_shims.hosts import registry
from kronicle_shims.hosts.loading.folders import user_folder
from kronicle_shims.shims import layout


class HostHook(NamedTuple):
    """`guards` names what is unguarded without it, and `tools` does so for each part of its matcher.

    With `tells`, the host gives its answer to the model.
    """

    event: str
    guards: str
    tools: Mapping[str, str] = {}
    tells: bool = False


class HostSettings(NamedTuple):
    """The `SETTINGS` of a host's `settings.py`. Beside it is `plan_for`, from a SetupTarget to a SetupPlan."""

    project_folder: str
    hooks_file: str
    hooks: Sequence[HostHook]
    has_sh_on_windows: bool = False
    uses_login_shell: bool = False  # It may run its hooks with that.
    script_variable: str = ""  # Names a script that the host runs before each command.
    old_command_loses: str = "every read, without a warning, if kronicle's Python is ever removed"
    no_hook_fired: str = "Check that hooks are on, and start a new session."
    # From a project's root, or "", to a sentence for each setting that keeps the hooks from running.
    switched_off: Callable[[str], list[str]] = lambda _: []


TIMEOUT = 30  # Seconds.
LAUNCH = "the instruction files loaded at launch"
LOADED = "instruction files loaded later"
READS = "the files that the agent reads"
EDITS = "the agent's own edits"
COMMANDS = "shell commands that meet no shim"
FAILED = "what a failed command printed"
END = "the end of a session"
SUB_AGENTS = "sub-agents"
MCP = "calls of MCP tools"

_OUR_HOOK = re.compile(r"\.kronicle[/\\]launch\.py'? hook \w+")
_CANNOT_START = (
    "kronicle: its Python is gone or cannot start it, so nothing that you read is being recorded and no command "
    "is checked. Tell the user to reinstall kronicle, and then to run kronicle setup."
)


def settings_of(host: str) -> HostSettings:
    found: HostSettings = registry.part(host, "settings").SETTINGS
    return found


def settings_folder(host: str, project: str) -> str:
    """`project` is a root folder, or "" for the user's own settings."""
    return os.path.join(project, settings_of(host).project_folder) if project else user_folder(host)


def hooks_file(host: str, project: str) -> str:
    return os.path.join(settings_folder(host, project), *settings_of(host).hooks_file.split("/"))


def has_our_hook(text: str) -> bool:
    return _OUR_HOOK.search(text.replace("\\\\", "\\")) is not None


def commands_in(item: object) -> list[str]:
    """One for each hook. Claude, Codex and Gemini group their hooks. For the others an item is one hook."""
    group = Payload(item)
    return [hook.text("command", "bash") for hook in group.children("hooks") or [group]]


def command(host: str, hook: HostHook, shim_dir: str) -> str:
    """Exits 0 whatever is missing: for some hosts, any other exit stops the tool.

    The hook itself always exits 0, so a failure means that it could not start. The agent is told of that,
    unless the shims were uninstalled.
    """
    if sys.platform == "win32" and not settings_of(host).has_sh_on_windows:
        return powershell_command(host, hook, shim_dir)
    python, launcher, shims, answer = map(shlex.quote, _words(host, hook, shim_dir))
    run = f"{HOST_PID}=$PPID {python} -I -S {launcher} hook {host}"
    if hook.tells:
        run = f"! {run} && [ -d {shims} ] && printf %s {answer}"
    line = f"[ -f {launcher} ] && {run}; exit 0"
    if settings_of(host).uses_login_shell and os.path.basename(os.environ.get("SHELL", "")) == "fish":
        return line  # Fish before 4.1 has no braces.
    return f"{{ {line}; }}"  # Cursor appends the payload as a here-document, also to Claude's hooks.


def powershell_command(host: str, hook: HostHook, shim_dir: str) -> str:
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


def _words(host: str, hook: HostHook, shim_dir: str) -> tuple[str, str, str, str]:
    answer = registry.payloads(host).inform(hook.event, _CANNOT_START)
    return sys.executable, layout.launcher(shim_dir), layout.markers(shim_dir), json.dumps(answer)
