"""What each host needs in its settings."""

import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from kronicle_shims.gate.calls import HOST_PID
from kronicle_shims.hosts.loading.folders import claude_state_file, down_to, is_inside, user_folder
from kronicle_shims.hosts.loading.host_settings import names, setting
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.setup.parts import Entries, Entry, Line, Part, WholeFile
from kronicle_shims.hosts.setup.path import path_script
from kronicle_shims.shims import env, layout

_TIMEOUT = 30
_FORWARDED = [
    *("KRONICLE_ACTOR", "KRONICLE_DATA_DIR", "KRONICLE_PROJECT", "KRONICLE_STORE"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME"),
]
_SKILL = """\
---
name: kronicle-orient
description: Find out what the project's runbooks say now. Use at the start of a task, after a long pause or a \
compaction, and before a push, deploy or publish.
---

Use the tools of the `kronicle` MCP server:

1. Call `get_system_state` to see the project's documents and what changed lately.
2. Call `pending` to see which of the things that you read have changed since.
3. Call `read_document` for each document that is pending or that the task depends on. Act on that text.

If a command is refused with `kronicle: did NOT run`, do steps 2 and 3, then decide whether it is still right.
"""


@dataclass(frozen=True)
class Target:
    """`project` is the root to set up, or "" for the user's own settings."""

    shim_dir: str
    data_dir: str
    kronicle: str
    project: str

    @property
    def path_script(self) -> str:
        return path_script(self.shim_dir)

    def folder(self, host: str) -> str:
        in_project = ".github" if host == "copilot" else f".{host}"
        return os.path.join(self.project, in_project) if self.project else user_folder(host)

    def file(self, host: str, *name: str) -> str:
        return os.path.join(self.folder(host), *name)


@dataclass
class Wanted:
    parts: list[Part]  # The first holds the hooks.
    mcp: list[Part]
    steps: list[str] = field(default_factory=list)  # Left to the user.
    skipped: list[Part] = field(
        default_factory=list
    )  # Not wanted here and now, but an earlier setup's go too.

    def add(self, part: Part, *, when: bool) -> None:
        (self.parts if when else self.skipped).append(part)


def wanted_for(host: str, target: Target) -> Wanted:
    wanted = _HOSTS[host](target)
    wanted.mcp.append(WholeFile(target.file(host, "skills", "kronicle-orient", "SKILL.md"), _SKILL))
    return wanted


def hook_command(host: str, target: Target, *, powershell: bool = False) -> str:
    """Exits 0 whatever is missing: for some hosts, any other exit stops the tool."""
    words = (sys.executable, layout.launcher(target.shim_dir))
    if powershell:
        python, launcher = ("'" + word.replace("'", "''") + "'" for word in words)
        return f"if (Test-Path -LiteralPath {launcher}) {{ & {python} -I -S {launcher} hook {host} }}; exit 0"
    python, launcher = map(shlex.quote, words)
    return f"[ -f {launcher} ] && {HOST_PID}=$PPID {python} -I -S {launcher} hook {host}; exit 0"


def _claude(target: Target) -> Wanted:
    hook = {"type": "command", "command": hook_command("claude", target), "timeout": _TIMEOUT}
    events = (
        "SessionStart SessionEnd SubagentStart SubagentStop InstructionsLoaded PostToolUse PostToolUseFailure"
    )
    entries = [
        *_grouped(hook, events, PreToolUse="Bash|mcp__kronicle__.*"),
        Entry(("sandbox", "filesystem", "allowWrite"), target.data_dir, listed=True),
        Entry(("sandbox", "filesystem", "denyWrite"), target.shim_dir, listed=True),
    ]
    servers = os.path.join(target.project, ".mcp.json") if target.project else claude_state_file()
    settings = target.file("claude", "settings.json")
    steps = _switched_off(settings, ("disableAllHooks",), True)
    return Wanted([Entries(settings, entries)], [_server(servers, target)], steps)


def _codex(target: Target) -> Wanted:
    hook = {"type": "command", "command": _native_command("codex", target), "timeout": _TIMEOUT}
    entries = _grouped(
        hook, "SessionStart SubagentStart SubagentStop PostToolUse", PreToolUse="Bash|mcp__kronicle__.*"
    )
    entries += _grouped({**hook, "timeout": 3}, "SessionEnd")  # The most that Codex allows here.
    config = target.file("codex", "config.toml")
    server = {"command": target.kronicle, "args": ["serve"], "env_vars": _FORWARDED}
    wanted = Wanted(
        [Entries(target.file("codex", "hooks.json"), entries)],
        [Entries(config, [Entry(("mcp_servers", "kronicle"), server)])],
        [
            f"Start Codex, {'trust this project, ' if target.project else ''}open /hooks and trust the new hooks."
        ],
    )
    wanted.steps += _switched_off(config, ("features", "hooks"), False)
    _let_sandbox_write(wanted, target, "codex", "config.toml", ("sandbox_workspace_write", "writable_roots"))
    # A literal PATH here would cost the agent the user's virtualenv. Without SHLVL, bash takes the socket on
    # its stdin for a remote login, and ignores BASH_ENV.
    variables = {"BASH_ENV": target.path_script, "SHLVL": "1"}
    policy = [Entry(("shell_environment_policy", "set", name), value) for name, value in variables.items()]
    wanted.add(Entries(config, policy), when=_can_use_bash_env(target))
    for name in (".zshenv", ".zlogin"):
        wanted.add(_start_up_line(name, "codex", "CODEX_THREAD_ID", target), when=_shell(target) == "zsh")
    if not (
        _shell(target) == "zsh" or (_can_use_bash_env(target) and "zsh" not in os.environ.get("SHELL", ""))
    ):
        wanted.steps.append(_path_step("codex"))
    return wanted


def _gemini(target: Target) -> Wanted:
    command = _native_command("gemini", target)
    hook = {"name": "kronicle", "type": "command", "command": command, "timeout": _TIMEOUT * 1000}
    entries = _grouped(
        hook, "SessionStart SessionEnd AfterTool", BeforeTool="run_shell_command|mcp_kronicle_.*"
    )
    settings, dot_env = target.file("gemini", "settings.json"), target.file("gemini", ".env")
    wanted = Wanted([Entries(settings, entries)], [_server(settings, target)])
    _let_sandbox_write(wanted, target, "gemini", "settings.json", ("tools", "sandboxAllowedPaths"))
    line = Line(dot_env, f"BASH_ENV='{target.path_script}'", "gemini")
    taken = "BASH_ENV" in line.remove(read_text(dot_env), [])
    usable = _can_use_bash_env(target) and not taken and (os.path.exists(dot_env) or not _hidden_env(target))
    wanted.add(line, when=usable)
    where = "In a project that has its own .env, Gemini ignores the one that setup wrote. " if usable else ""
    wanted.steps.append(where + _path_step("gemini"))
    return wanted


def _cursor(target: Target) -> Wanted:
    hook = {"command": _native_command("cursor", target), "timeout": _TIMEOUT}
    events = (
        "sessionStart sessionEnd beforeSubmitPrompt beforeShellExecution afterShellExecution beforeReadFile"
    )
    entries = _flat(hook, f"{events} afterFileEdit postToolUse")
    roots = Entry(("additionalReadwritePaths",), target.data_dir, listed=True)
    wanted = Wanted(
        [
            Entries(target.file("cursor", "hooks.json"), entries),
            Entries(target.file("cursor", "sandbox.json"), [roots]),
        ],
        [_server(target.file("cursor", "mcp.json"), target, env={"KRONICLE_DATA_DIR": target.data_dir})],
        _exposed_shims(target),
    )
    for shell in ("bash", "zsh"):
        wanted.add(
            _start_up_line(f".{shell}rc", "cursor", "CURSOR_AGENT", target), when=_shell(target) == shell
        )
    if _shell(target) not in ("bash", "zsh"):
        wanted.steps.append(_path_step("cursor"))
    return wanted


def _copilot(target: Target) -> Wanted:
    hook = {
        "type": "command",
        "bash": hook_command("copilot", target),
        "powershell": hook_command("copilot", target, powershell=True),
        "timeoutSec": _TIMEOUT,
    }
    entries = _flat(hook, "sessionStart sessionEnd preToolUse postToolUse")
    servers = target.file("copilot", "mcp.json" if target.project else "mcp-config.json")
    return Wanted(
        [Entries(target.file("copilot", "hooks", "kronicle.json"), entries)],
        [_server(servers, target, env={"KRONICLE_DATA_DIR": target.data_dir}, tools=["*"])],
        [
            _path_step("copilot"),
            f"If you use Copilot's sandbox, let it write {target.data_dir} with /sandbox.",
        ],
    )


def _native_command(host: str, target: Target) -> str:
    return hook_command(host, target, powershell=sys.platform == "win32")


def _grouped(hook: dict[str, object], events: str, **matchers: str) -> list[Entry]:
    groups: dict[str, dict[str, object]] = {name: {"hooks": [hook]} for name in events.split()}
    groups |= {name: {"matcher": matcher, "hooks": [hook]} for name, matcher in matchers.items()}
    return [Entry(("hooks", name), group, listed=True) for name, group in groups.items()]


def _flat(hook: dict[str, object], events: str) -> list[Entry]:
    hooks = [Entry(("hooks", name), hook, listed=True) for name in events.split()]
    return [Entry(("version",), 1, required=True), *hooks]


def _server(path: str, target: Target, **more: object) -> Entries:
    server = {"type": "stdio", "command": target.kronicle, "args": ["serve"], **more}
    return Entries(path, [Entry(("mcpServers", "kronicle"), server)])


def _let_sandbox_write(wanted: Wanted, target: Target, host: str, name: str, keys: tuple[str, ...]) -> None:
    """A project's list replaces the user's, so one is not started where the user has other folders listed."""
    path = target.file(host, name)
    hides = not names(path, *keys) and set(names(os.path.join(user_folder(host), name), *keys)) - {
        target.data_dir
    }
    wanted.add(Entries(path, [Entry(keys, target.data_dir, listed=True)]), when=not hides)
    wanted.steps += (
        [f"Add {target.data_dir} to your own `{'.'.join(keys)}`."] if hides else _exposed_shims(target)
    )


def _switched_off(path: str, keys: tuple[str, ...], off: bool) -> list[str]:
    if setting(path, *keys) is not off:
        return []
    return [f"`{'.'.join(keys)}` in {path} switches all hooks off. No read counts until you remove it."]


def _exposed_shims(target: Target) -> list[str]:
    if not is_inside(target.shim_dir, target.data_dir):
        return []
    return [
        "The sandbox may write the store's folder, which also holds scripts that run outside the sandbox. "
        "To keep those out of its reach, run `kronicle shim install --dir DIR`, then setup again."
    ]


def _can_use_bash_env(target: Target) -> bool:
    """Bash expands the value, and there is room for only one."""
    plain = not set(target.path_script) & set("$`\\'\n")
    return plain and os.environ.get("BASH_ENV", "") in ("", target.path_script)


def _hidden_env(target: Target) -> bool:
    """Gemini loads only the first .env that it finds. Would a new one hide another, and the API key in it?"""
    folders = [os.path.expanduser("~")]
    if target.project:
        folders += [user_folder("gemini"), *down_to(target.project)]
    return any(os.path.exists(os.path.join(folder, ".env")) for folder in folders)


def _shell(target: Target) -> str:
    """The shell whose start-up files may be edited: none, for one project."""
    return "" if target.project else os.path.basename(os.environ.get("SHELL", ""))


def _start_up_line(name: str, host: str, marker: str, target: Target) -> Line:
    folder = (name.startswith(".z") and os.environ.get("ZDOTDIR")) or os.path.expanduser("~")
    script = shlex.quote(target.path_script)
    line = f'if [ -n "${{{marker}-}}" ] && [ -f {script} ]; then . {script}; fi'
    return Line(os.path.join(folder, name), line, host)


def _path_step(host: str) -> str:
    return f"To have the shims on its PATH, run `{env.activation()}` before you start {host}."


_HOSTS: dict[str, Callable[[Target], Wanted]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "cursor": _cursor,
    "copilot": _copilot,
}
