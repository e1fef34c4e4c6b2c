"""Which tools get a shim."""

import os

from kronicle_shims.front.hosts import MCP
from kronicle_shims.front.rules.table import shim_tools
from kronicle_shims.front.settings import Settings
from kronicle_shims.shims import layout
from kronicle_shims.shims.lookup import find_real

# An install is declined if another file has one of these names. Any other tool only goes without its shim.
ESSENTIAL = ("git", "terraform", "tofu", "kubectl", "helm", "npm", "pnpm", "yarn")


def wanted(shim_dir: str, settings: Settings) -> list[str]:
    installed = [] if settings.commands else [tool for tool in by_default() if real(shim_dir, tool)]
    return [tool for tool in dict.fromkeys([*installed, *named(settings)]) if tool not in settings.dropped]


def by_default() -> list[str]:
    return list(dict.fromkeys([*ESSENTIAL, *shim_tools()]))


def named(settings: Settings) -> list[str]:
    """They get a shim whether or not they exist. A script's path and an MCP tool are never looked up on PATH."""
    programs = [phrase.split()[0] for phrase in settings.world if phrase.strip()]
    on_path = [name for name in programs if not (name.startswith(MCP) or os.path.dirname(name))]
    return [*settings.commands, *settings.added, *on_path]


def real(shim_dir: str, tool: str) -> str:
    """An install from a shell with a shorter PATH must not take the guard away from the others."""
    return find_real(tool) or layout.last_seen(shim_dir, tool)
