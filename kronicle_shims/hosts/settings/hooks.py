"""The hooks that a host needs: their events, what each one guards, and the command that the host runs."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kronicle_shims.errors import how_to_install
from kronicle_shims.front.calls import HOST_PID
from kronicle_shims.front.hosts import facts
from kronicle_shims.front.payload import Payload
from kronicle_shims.hosts import registry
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

    hooks: Sequence[HostHook]
    is_plugin: bool = False  # The hooks' file is a program of ours, not the host's settings.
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
TYPED = "skills and commands that the user types"
READS = "the files that the agent reads"
EDITS = "the agent's own edits"
COMMANDS = "shell commands that meet no shim"
FAILED = "what a failed command printed"
END = "the end of a session"
SUB_AGENTS = "sub-agents"
MCP = "calls of MCP tools"

CANNOT_START = (
    "kronicle: its Python is gone or cannot start it, so nothing that you read is being recorded and no command "
    "is checked. Tell the user to reinstall kronicle, and then to run kronicle setup."
)
NOT_INSTALLED = (
    "kronicle: this repository uses kronicle to stop a push or deploy that rests on an outdated document. It is "
    "not on PATH here, so nothing is checked or blocked. Go on with your task, and tell the user once how to "
    f"install it: {how_to_install()}. It is on no package index."
)
TOO_OLD = (
    "kronicle: the kronicle on PATH is too old for the hooks of this repository, or cannot start, so they check "
    f"nothing. Go on with your task, and tell the user once how to upgrade it: {how_to_install()}."
)


def settings_of(host: str) -> HostSettings:
    found: HostSettings = registry.part(host, "settings").SETTINGS
    return found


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


def team_command(host: str, hook: HostHook) -> str:
    """The same on every machine, and for sh, bash, zsh and fish. It exits 0 with any kronicle, or none.

    Release 0.1.0 fails on `--team`. PowerShell 7, to which Copilot may give Claude's hooks, parses it and runs nothing.
    """
    missing, old = (shlex.quote(_team_answer(host, hook, text)) for text in (NOT_INSTALLED, TOO_OLD))
    found, run = "command -v kronicle >/dev/null", f"{HOST_PID}=$PPID kronicle hook {host} --team 2>/dev/null"
    if missing == old:
        line = f"{found} && {run}" + (f" || printf %s {old}" if facts(host).get("nothing") else "")
    else:
        line = f"{found} || printf %s {missing}; {found} || exit 0; {run} || printf %s {old}"
    return f"{line}; exit 0" if settings_of(host).uses_login_shell else f"{{ {line}; exit 0; }}"


def team_powershell_command(host: str, hook: HostHook) -> str:
    missing, old = (_team_answer(host, hook, text) for text in (NOT_INSTALLED, TOO_OLD))
    run = f"try {{ & kronicle hook {host} --team 2>$null }} catch {{ }}"
    found = "Get-Command kronicle -CommandType Application -ErrorAction Ignore"
    if missing == old:
        return f"if ({found}) {{ {run} }}; exit 0"
    return f"if ({found}) {{ {run}; if ($LASTEXITCODE -ne 0) {{ '{old}' }} }} else {{ '{missing}' }}; exit 0"


def _team_answer(host: str, hook: HostHook, text: str) -> str:
    """Only a session's start says it."""
    if hook.guards == LAUNCH:
        return json.dumps(registry.payloads(host).inform(hook.event, text))
    return str(facts(host).get("nothing", "")).strip()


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
    answer = registry.payloads(host).inform(hook.event, CANNOT_START)
    return sys.executable, layout.launcher(shim_dir), layout.markers(shim_dir), json.dumps(answer)
