"""What an install is asked to change. Whatever is left as None stays as it was."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.front import locations
from kronicle_shims.front.hosts import MCP
from kronicle_shims.front.settings import Settings
from kronicle_shims.shims import tools
from kronicle_shims.store.address import without_password

_TOOL_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,99}")
_MCP_PATTERN = re.compile(rf"{MCP}[^/]+(/\S+)?")


@dataclass(frozen=True)
class InstallRequest:
    shim_dir: str | None = None
    data_dir: str | None = None
    store: str | None = None
    commands: Sequence[str] | None = None
    add: Sequence[str] | None = None
    drop: Sequence[str] | None = None
    world: Sequence[str] | None = None
    local: Sequence[str] | None = None
    unknown: str | None = None
    mode: str | None = None
    on_timeout: str | None = None
    on_error: str | None = None
    pending_actors: Sequence[str] | None = None
    all_readers: bool | None = None
    fetch_seconds: int | None = None
    windows: bool | None = None
    git_hook: bool | None = None  # For the repository at `cwd`. False takes its hook out.
    shared_hooks: bool = False
    move: bool = False
    cwd: str = "."


def apply(request: InstallRequest, settings: Settings) -> None:
    if request.pending_actors and request.all_readers:
        raise KronicleError("--pending-actor and --all-readers exclude each other. Give one of them.")
    for name in ("mode", "on_timeout", "on_error", "all_readers", "fetch_seconds", "windows", "unknown"):
        if (value := getattr(request, name)) is not None:
            setattr(settings, name, value)
    for name in ("commands", "world", "local", "pending_actors"):
        if (values := getattr(request, name)) is not None:
            setattr(settings, name, _tidy(values))
    _change_list(request, settings)
    if request.all_readers:
        settings.pending_actors = []
    if settings.pending_actors:
        settings.all_readers = False
    if request.store is not None:
        settings.store = request.store and without_password(request.store)
    settings.data_dir = _store(request, settings)
    for tool in (*tools.named(settings), *settings.dropped):
        _check_name(tool)
    for phrase in (*settings.world, *settings.local):
        if phrase.lower().startswith((MCP, "mcp__")) and not _MCP_PATTERN.fullmatch(phrase):
            raise KronicleError(f"`{phrase}` names no MCP tool. Write it as in mcp:github/merge_*.")


def _tidy(values: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(value.split()) for value in values if value.strip()))


def _change_list(request: InstallRequest, settings: Settings) -> None:
    add, drop = _tidy(request.add or ()), _tidy(request.drop or ())
    if both := [tool for tool in add if tool in drop]:
        raise KronicleError(f"{both[0]} is in both --add and --drop. Leave it out of one.")
    if request.commands is not None:
        settings.added, settings.dropped = [], []
    settings.added = [tool for tool in _tidy([*settings.added, *add]) if tool not in drop]
    settings.dropped = [tool for tool in _tidy([*settings.dropped, *drop]) if tool not in add]


def _store(request: InstallRequest, settings: Settings) -> str:
    """An empty store in place of one that has only moved would clear everyone."""
    if request.data_dir or os.environ.get("KRONICLE_DATA_DIR") or not settings.data_dir:
        return locations.data_dir(request.data_dir)
    folder = locations.moved(settings.data_dir, settings.user_folders, locations.DATABASE)
    may_have_moved = locations.has_home_moved(settings.user_folders) or not os.path.isdir(
        os.path.dirname(folder)
    )
    if may_have_moved and not os.path.exists(os.path.join(folder, locations.DATABASE)):
        raise Refused(
            f"the store is no longer at {folder}, and may have moved, so nothing was installed. "
            "Give its folder with --data-dir, or an empty folder to start afresh."
        )
    return folder


def _check_name(tool: str) -> None:
    if tool == "kronicle":
        raise KronicleError(
            "kronicle cannot stand in front of itself. Leave it out of --commands, --add and --world."
        )
    if not _TOOL_NAME.fullmatch(tool):
        raise KronicleError(
            f"`{tool}` is not a command's name. Give bare names and commas, as in git,terraform."
        )
