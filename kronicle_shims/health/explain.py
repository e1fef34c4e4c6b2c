"""For `kronicle shim explain`: the class of each command in a line, and the layers that would check it here."""

import os
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from kronicle_shims.front.hosts import HOSTS, MCP
from kronicle_shims.front.request import HOST, PRE_PUSH, SHIM
from kronicle_shims.front.rules import mcp
from kronicle_shims.front.rules.classify import Classification
from kronicle_shims.front.settings import Settings
from kronicle_shims.front.shell import line
from kronicle_shims.front.shell.commands import SimpleCommand, simple_commands
from kronicle_shims.gate.command import classify
from kronicle_shims.git import aliases
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.settings import hooks, outdated
from kronicle_shims.shims import githook, hookplace, layout
from kronicle_shims.shims.fastpath import fast_path
from kronicle_shims.shims.lookup import on_path


class Explained(NamedTuple):
    argv: list[str]
    kind: Classification
    layers: list[str]
    hosts: list[str]  # Those whose hook would check it.


def explain(words: Sequence[str], cwd: str, shim_dir: str, settings: Settings) -> list[Explained]:
    """One word is a shell line or an MCP tool. Several are a command."""
    return [_explained(command, cwd, shim_dir, settings) for command in _commands(words, cwd)]


def _commands(words: Sequence[str], cwd: str) -> list[SimpleCommand]:
    first = words[0]
    if first.startswith("mcp__"):  # As Claude and Codex write it.
        first = MCP + first.removeprefix("mcp__").replace("__", "/", 1)
    if mcp.is_call(first):
        return [SimpleCommand([first], cwd, {})]
    is_line = len(words) == 1 and not os.path.isfile(first)
    return simple_commands(first if is_line else shlex.join(words), cwd) or [SimpleCommand([":"], cwd, {})]


def _explained(command: SimpleCommand, cwd: str, shim_dir: str, settings: Settings) -> Explained:
    kind = line.judge(settings, command, aliases.look_up)
    is_checked = kind.world or kind.unsure
    hosts = _live_hosts(cwd, mcp.is_call(command.argv[0])) if is_checked else []
    meets_shim = is_checked and _meets_shim(command, shim_dir, in_agent=bool(hosts))
    if meets_shim and line.leaves_open(settings, command, cwd, aliases.look_up):
        hosts = []
    catches = {
        HOST: bool(hosts),
        SHIM: meets_shim and not _runs_at_once(command, settings),
        PRE_PUSH: _meets_pre_push(command, kind, shim_dir),
    }
    return Explained(command.argv, kind, [layer for layer, does in catches.items() if does], hosts)


def _live_hosts(cwd: str, for_mcp: bool) -> list[str]:
    needed = hooks.MCP if for_mcp else hooks.COMMANDS
    return [
        host
        for host in HOSTS
        if outdated.hook_files(host, cwd)
        and not outdated.switched_off(host, project_root(cwd))
        and needed not in "".join(outdated.outdated(host, cwd) or ())
    ]


def _meets_shim(command: SimpleCommand, shim_dir: str, *, in_agent: bool) -> bool:
    """Setup puts the shims on an agent's PATH, whatever this shell has."""
    program = command.argv[0]
    if line.avoids_path(command) or not layout.is_ours(os.path.join(shim_dir, program)):
        return False
    return in_agent or any(map(layout.is_ours, on_path(program)[:1]))


def _runs_at_once(command: SimpleCommand, settings: Settings) -> bool:
    """A shim serves every repository, so its list of local words does not know this one's phrases."""
    if classify(command.argv, command.cwd, {**os.environ, **command.env}, settings.world).world:
        return False
    fast, words = fast_path(command.argv[0], settings.world), set(command.argv[1:])
    return bool(words & {*fast.verbs, *fast.last}) or any(words.issuperset(pair) for pair in fast.pairs)


def _meets_pre_push(command: SimpleCommand, kind: Classification, shim_dir: str) -> bool:
    pushes = any(found.words[:2] == ("git", "push") for found in (kind, *(found for _, found in kind.inner)))
    place = hookplace.find(kind.target) if pushes and "--no-verify" not in command.argv else None
    hook = githook.slot(place.folder) if place else ""
    return githook.belongs_to(hook, shim_dir) and os.access(hook, os.X_OK)
