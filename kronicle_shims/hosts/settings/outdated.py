"""Compares the hooks in a host's settings with those that this release needs. Nothing here writes."""

import os
import re

from kronicle_shims.front.payload import Payload
from kronicle_shims.hosts.loading.host_settings import setting
from kronicle_shims.hosts.settings import hooks
from kronicle_shims.hosts.settings.hooks import HostHook
from kronicle_shims.hosts.settings.registered import Owner, has_our_hook, has_team_hook, registered


def hook_files(host: str, cwd: str) -> list[str]:
    """The settings files that have kronicle's hooks for this host."""
    return list(registered(host, cwd).values())


def start_notice(host: str, cwd: str) -> str:
    """For the agent, at a session's start. Empty unless the hooks are outdated."""
    found = outdated(host, cwd)
    return f"kronicle: {' '.join(found)}\n" if found else ""


def outdated(host: str, cwd: str) -> tuple[str, str] | None:
    """What is unguarded, and the fix. The host runs the user's hooks and the project's, so either will do."""
    paths = registered(host, cwd)
    found = [Payload(items) for path in paths.values() if (items := setting(path, "hooks"))]
    if not found:
        return None
    gaps = []
    for hook in hooks.settings_of(host).hooks:
        gaps += _gaps(host, hook, [item for each in found for item in each.items(hook.event)])
    if not any(gaps):
        return None
    owner = next(iter(paths))
    option = "" if owner == Owner.USER else f" --{owner}"
    unguarded = "; ".join(dict.fromkeys(filter(None, gaps)))
    return (
        f"The hooks for {host} are older than this release needs. Unguarded: {unguarded}.",
        f"Run `kronicle setup {host}{option}`, and start a new session.",
    )


def switched_off(host: str, project: str) -> list[str]:
    """A sentence for each setting that keeps the hooks from running."""
    return hooks.settings_of(host).switched_off(project)


def _gaps(host: str, hook: HostHook, items: list[object]) -> list[str]:
    ours = [
        (Payload(item).text("matcher"), line)
        for item in items
        for line in filter(has_our_hook, hooks.commands_in(item))
    ]
    if not ours:
        return [hook.guards]
    matched = {part for matcher, _ in ours for part in matcher.split("|")}
    matches_all = matched & {"", "*", ".*"}
    gaps = [guards for tool, guards in hook.tools.items() if not (matches_all or tool in matched)]
    wanted = _form(hooks.command(host, hook, os.sep))
    # A team's command may be a later release's.
    if not any(has_team_hook(line) or _form(line) == wanted for _, line in ours):
        gaps.append(hooks.settings_of(host).old_command_loses)
    return gaps


def _form(command: str) -> list[str]:
    """Without paths and quoted text, which differ between installs of one release."""
    words = re.findall(r"""(?:'[^']*'|"[^"]*"|[^\s'"])+""", command)
    return [word for word in words if not set(word) & set("/\\'")]
