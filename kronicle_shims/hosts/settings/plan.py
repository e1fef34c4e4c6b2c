"""What setup puts in a host's settings, and the pieces from which each host's `settings.py` builds that."""

import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from kronicle_shims.front.hosts import hooks_file, settings_folder, user_folder
from kronicle_shims.hosts import registry
from kronicle_shims.hosts.loading.folders import is_inside
from kronicle_shims.hosts.loading.host_settings import names, setting
from kronicle_shims.hosts.settings import hooks
from kronicle_shims.hosts.settings.hooks import HostHook
from kronicle_shims.hosts.settings.outdated import switched_off
from kronicle_shims.hosts.settings.parts import MarkedLine, Part, Setting, SettingsFile, WholeFile
from kronicle_shims.hosts.settings.path import is_path_script, path_script
from kronicle_shims.shims import env, layout, relocate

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
class SetupTarget:
    """`project` is the root to set up, or "" for the user's own settings. A `team`'s name nothing on this machine."""

    shim_dir: str
    data_dir: str
    kronicle: str
    project: str
    team: bool = False

    @property
    def server(self) -> str:
        """The program that a host starts as the MCP server."""
        return "kronicle" if self.team else self.kronicle

    @property
    def server_variables(self) -> dict[str, str]:
        return {} if self.team else {"KRONICLE_DATA_DIR": self.data_dir}

    @property
    def path_script(self) -> str:
        return path_script(self.shim_dir)

    def file(self, host: str, *name: str) -> str:
        return os.path.join(settings_folder(host, self.project), *name)

    def command(self, host: str, hook: HostHook) -> str:
        return hooks.team_command(host, hook) if self.team else hooks.command(host, hook, self.shim_dir)

    def powershell_command(self, host: str, hook: HostHook) -> str:
        if self.team:
            return hooks.team_powershell_command(host, hook)
        return hooks.powershell_command(host, hook, self.shim_dir)

    def argv(self, host: str, hook: HostHook) -> list[str]:
        """What the host starts for that hook."""
        if hooks.settings_of(host).is_plugin:
            own = [sys.executable, "-I", "-S", layout.launcher(self.shim_dir), "hook", host]
            return ["kronicle", "hook", host, "--team"] if self.team else own
        line = self.command(host, hook)
        if line == self.powershell_command(host, hook):
            return ["powershell", "-NoProfile", "-Command", line]
        return ["sh" if sys.platform == "win32" else "/bin/sh", "-c", line]


@dataclass
class SetupPlan:
    parts: list[Part]
    mcp: list[Part]
    steps: list[str] = field(default_factory=list)  # Left to the user.
    skipped: list[Part] = field(default_factory=list)  # Not for now, but an earlier setup's go too.

    def add(self, part: Part, *, when: bool) -> None:
        (self.parts if when else self.skipped).append(part)


def plan_for(host: str, target: SetupTarget) -> SetupPlan:
    plan: SetupPlan = registry.part(host, "settings").plan_for(target)
    plan.mcp.append(WholeFile(target.file(host, "skills", "kronicle-orient", "SKILL.md"), _SKILL))
    plan.steps += [
        f"{cause} No read counts until you remove it." for cause in switched_off(host, target.project)
    ]
    return plan


def hook_settings(
    host: str, target: SetupTarget, item: Callable[[HostHook], object], *more: Setting, version: int = 0
) -> SettingsFile:
    entries = [Setting(("version",), version, required=True)] if version else []
    entries += [
        Setting(("hooks", hook.event), item(hook), listed=True) for hook in hooks.settings_of(host).hooks
    ]
    return SettingsFile(hooks_file(host, target.project), [*entries, *more])


def hook_group(host: str, hook: HostHook, target: SetupTarget, **more: object) -> dict[str, object]:
    """As Claude Code lists a hook, and the hosts that follow it."""
    handler = {
        "type": "command",
        "command": target.command(host, hook),
        "timeout": hooks.TIMEOUT,
        **more,
    }
    return {"matcher": "|".join(hook.tools), "hooks": [handler]} if hook.tools else {"hooks": [handler]}


def settings_files(host: str, project: str, *file_names: str) -> list[str]:
    """The project's come first, since their values override the user's."""
    folders = dict.fromkeys(settings_folder(host, root) for root in (project, ""))
    return [os.path.join(folder, name) for folder in folders for name in file_names]


def all_switched_off(paths: list[str], keys: tuple[str, ...], off: bool) -> list[str]:
    deciding = [path for path in paths if setting(path, *keys) is not None][:1]
    return [
        f"`{'.'.join(keys)}` in {path} switches all hooks off."
        for path in deciding
        if setting(path, *keys) is off
    ]


def mcp_server(path: str, target: SetupTarget, **more: object) -> SettingsFile:
    server = {"type": "stdio", "command": target.server, "args": ["serve"], **more}
    return SettingsFile(path, [Setting(("mcpServers", "kronicle"), server)])


def let_sandbox_write(
    plan: SetupPlan, target: SetupTarget, host: str, name: str, keys: tuple[str, ...]
) -> None:
    """A project's list replaces the user's, so one is not started where the user has other folders listed."""
    path = target.file(host, name)
    hides = not names(path, *keys) and set(names(os.path.join(user_folder(host), name), *keys)) - {
        target.data_dir
    }
    plan.add(SettingsFile(path, [Setting(keys, target.data_dir, listed=True)]), when=not hides)
    plan.steps += (
        [f"Add {target.data_dir} to your own `{'.'.join(keys)}`."] if hides else exposed_shims(target)
    )


def exposed_shims(target: SetupTarget) -> list[str]:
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


def can_use_bash_env(target: SetupTarget) -> bool:
    """Bash expands the value, and there is room for only one."""
    plain = not set(target.path_script) & set("$`\\'\n")
    present = os.environ.get("BASH_ENV", "")
    return plain and (not present or is_path_script(present))


def editable_shell(target: SetupTarget) -> str:
    """The shell whose start-up files may be edited: none, for one project."""
    return "" if target.project else os.path.basename(os.environ.get("SHELL", ""))


def start_up_line(name: str, host: str, marker: str, target: SetupTarget) -> MarkedLine:
    folder = (name.startswith(".z") and os.environ.get("ZDOTDIR")) or os.path.expanduser("~")
    script = shlex.quote(target.path_script)
    line = f'if [ -n "${{{marker}-}}" ] && [ -f {script} ]; then . {script}; fi'
    return MarkedLine(os.path.join(folder, name), line, host)


def path_step(host: str) -> str:
    return f"To have the shims on its PATH, run `{env.activation()}` before you start {host}."
