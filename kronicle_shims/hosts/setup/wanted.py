"""What each host needs in its settings."""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field

from kronicle_shims.hosts.loading.folders import claude_state_file, down_to, is_inside, user_folder
from kronicle_shims.hosts.loading.host_settings import names
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.setup import hooks
from kronicle_shims.hosts.setup.hooks import Hook
from kronicle_shims.hosts.setup.outdated import switched_off
from kronicle_shims.hosts.setup.parts import Entries, Entry, Line, Part, WholeFile
from kronicle_shims.hosts.setup.path import is_path_script, path_script
from kronicle_shims.shims import env, relocate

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

    def file(self, host: str, *name: str) -> str:
        return os.path.join(hooks.settings_folder(host, self.project), *name)


@dataclass
class Wanted:
    parts: list[Part]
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
    wanted.steps += [
        f"{cause} No read counts until you remove it." for cause in switched_off(host, target.project)
    ]
    return wanted


def _claude(target: Target) -> Wanted:
    entries = [
        Entry(("sandbox", "filesystem", "allowWrite"), target.data_dir, listed=True),
        Entry(
            ("sandbox", "filesystem", "denyWrite"),
            target.shim_dir,
            listed=True,
            replaces=lambda path: path == os.path.join(target.data_dir, "shims"),
        ),
    ]
    servers = os.path.join(target.project, ".mcp.json") if target.project else claude_state_file()
    return Wanted([_hooks("claude", target, *entries)], [_server(servers, target)])


def _codex(target: Target) -> Wanted:
    config = target.file("codex", "config.toml")
    server = {"command": target.kronicle, "args": ["serve"], "env_vars": _FORWARDED}
    wanted = Wanted(
        [_hooks("codex", target)],
        [Entries(config, [Entry(("mcp_servers", "kronicle"), server)])],
        [
            f"Start Codex, {'trust this project, ' if target.project else ''}open /hooks and trust the new hooks."
        ],
    )
    _let_sandbox_write(wanted, target, "codex", "config.toml", ("sandbox_workspace_write", "writable_roots"))
    # A literal PATH here would cost the agent the user's virtualenv. Without SHLVL, bash takes the socket on
    # its stdin for a remote login, and ignores BASH_ENV.
    variables = {"BASH_ENV": target.path_script, "SHLVL": "1"}
    policy = [
        Entry(("shell_environment_policy", "set", name), value, replaces=is_path_script)
        for name, value in variables.items()
    ]
    wanted.add(Entries(config, policy), when=_can_use_bash_env(target))
    for name in (".zshenv", ".zlogin"):
        wanted.add(_start_up_line(name, "codex", "CODEX_THREAD_ID", target), when=_shell(target) == "zsh")
    if not (
        _shell(target) == "zsh" or (_can_use_bash_env(target) and "zsh" not in os.environ.get("SHELL", ""))
    ):
        wanted.steps.append(_path_step("codex"))
    return wanted


def _gemini(target: Target) -> Wanted:
    settings, dot_env = target.file("gemini", "settings.json"), target.file("gemini", ".env")
    wanted = Wanted([_hooks("gemini", target)], [_server(settings, target)])
    _let_sandbox_write(wanted, target, "gemini", "settings.json", ("tools", "sandboxAllowedPaths"))
    line = Line(dot_env, f"BASH_ENV='{target.path_script}'", "gemini")
    taken = "BASH_ENV" in line.remove(read_text(dot_env), [])
    usable = _can_use_bash_env(target) and not taken and (os.path.exists(dot_env) or not _hidden_env(target))
    wanted.add(line, when=usable)
    where = "In a project that has its own .env, Gemini ignores the one that setup wrote. " if usable else ""
    wanted.steps.append(where + _path_step("gemini"))
    return wanted


def _cursor(target: Target) -> Wanted:
    roots = Entry(("additionalReadwritePaths",), target.data_dir, listed=True)
    wanted = Wanted(
        [
            _hooks("cursor", target),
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
    servers = target.file("copilot", "mcp.json" if target.project else "mcp-config.json")
    return Wanted(
        [_hooks("copilot", target)],
        [_server(servers, target, env={"KRONICLE_DATA_DIR": target.data_dir}, tools=["*"])],
        [
            _path_step("copilot"),
            f"If you use Copilot's sandbox, let it write {target.data_dir} with /sandbox.",
        ],
    )


def _hooks(host: str, target: Target, *more: Entry) -> Entries:
    entries = [Entry(("version",), 1, required=True)] if host in ("cursor", "copilot") else []
    for hook in hooks.HOOKS[host]:
        entries.append(Entry(("hooks", hook.event), _item(host, hook, target.shim_dir), listed=True))
    return Entries(hooks.hooks_file(host, target.project), [*entries, *more])


def _item(host: str, hook: Hook, shim_dir: str) -> dict[str, object]:
    command = hooks.command(host, hook, shim_dir)
    if host == "cursor":
        return {"command": command, "timeout": _TIMEOUT}
    if host == "copilot":
        powershell = hooks.powershell_command(host, hook, shim_dir)
        return {"type": "command", "bash": command, "powershell": powershell, "timeoutSec": _TIMEOUT}
    handler = {"type": "command", "command": command, "timeout": _TIMEOUT}
    if host == "gemini":
        handler |= {"name": "kronicle", "timeout": _TIMEOUT * 1000}
    elif (host, hook.event) == ("codex", "SessionEnd"):
        handler["timeout"] = 3  # The most that Codex allows here.
    return {"matcher": "|".join(hook.tools), "hooks": [handler]} if hook.tools else {"hooks": [handler]}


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


def _exposed_shims(target: Target) -> list[str]:
    if relocate.in_store(target.shim_dir, target.data_dir):
        option = "--move"
    elif is_inside(target.shim_dir, target.data_dir):
        option = "--dir DIR"
    else:
        return []
    return [
        "The sandbox may write the store's folder, which also holds files that act outside the sandbox. "
        f"To keep those out of its reach, run `kronicle shim install {option}`, then setup again."
    ]


def _can_use_bash_env(target: Target) -> bool:
    """Bash expands the value, and there is room for only one."""
    plain = not set(target.path_script) & set("$`\\'\n")
    present = os.environ.get("BASH_ENV", "")
    return plain and (not present or is_path_script(present))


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
