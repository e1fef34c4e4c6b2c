"""The agent hosts. Each has a folder in `hosts/`, whose `host.json` holds all that the front knows of it.

docs/hosts.md says what its keys mean.
"""

from __future__ import annotations

import os

from kronicle_shims import files
from kronicle_shims.front import jsonlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

HOSTS = (
    "claude",
    "codex",
    "gemini",
    "cursor",
    "copilot",
    "opencode",
    "qwen",
)
MCP, UNNAMED_SERVER = "mcp:", "unknown"  # A call of an MCP tool is the one-word command `mcp:SERVER/TOOL`.
_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "hosts")
_facts: dict[str, dict[str, Any]] = {}


def facts(host: str) -> dict[str, Any]:
    """Raises ValueError for a name that is no host's."""
    if host not in HOSTS:
        raise ValueError(f"`{host}` is not one of {', '.join(HOSTS)}")
    if host not in _facts:
        _facts[host] = jsonlite.loads(files.read(os.path.join(_FOLDER, host, "host.json")).decode())
    return _facts[host]


def session_in(env: Mapping[str, str], host: str) -> str:
    return next(filter(None, map(env.get, facts(host)["session_variables"])), "")


def cap(host: str) -> int:
    """The longest output that it is known to give its model whole."""
    return int(facts(host).get("output_cap", 20_000))


def user_folder(host: str) -> str:
    known = facts(host)
    if "config_folder" in known:
        config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        return os.path.abspath(os.path.join(config, known["config_folder"]))
    home = os.environ.get(known.get("home_variable", "")) or os.path.expanduser("~")
    moved = os.environ.get(known.get("folder_variable", ""))
    return os.path.abspath(moved or os.path.join(home, f".{host}"))


def settings_folder(host: str, project: str) -> str:
    """`project` is a root folder, or "" for the user's own settings."""
    return os.path.join(project, facts(host)["project_folder"]) if project else user_folder(host)


def hooks_file(host: str, project: str) -> str:
    return os.path.join(settings_folder(host, project), *str(facts(host)["hooks_file"]).split("/"))


def has_teams_hooks(host: str, root: str) -> bool:
    return holds(hooks_file(host, root), f"kronicle hook {host} --team")


def holds(path: str, text: str) -> bool:
    try:
        return text.encode() in files.read(path)
    except OSError:
        return False
