"""The files that define skills, slash commands and sub-agents. Hosts name them to a hook, and give no path."""

import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from kronicle_shims import globs
from kronicle_shims.front import calls
from kronicle_shims.front.calls import DOCUMENT_ENDINGS
from kronicle_shims.front.hosts import HOSTS, facts, user_folder
from kronicle_shims.front.payload import Payload
from kronicle_shims.gate.scope import inside, relative
from kronicle_shims.hosts.loading.folders import down_to, project_root
from kronicle_shims.hosts.loading.imports import read_text

_PATTERNS = {
    "skills": ("*/SKILL.md", "*/*/SKILL.md"),
    **dict.fromkeys(("commands", "prompts", "agents"), ("**/*.md", "**/*.toml")),
}
_SHARED_FOLDERS = (".agents", ".github")
_MANIFESTS = (".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "gemini-extension.json")
_NAME = r"""(?m)^name *[:=] *["']?([^"'\n]+?)["']?(?: +#.*)?\s*$"""
_CATALOGUE = ".claude-plugin/marketplace.json"


class Definition(NamedTuple):
    path: str
    name: str  # From its place: `commands/ops/ship.md` is `ops:ship`.
    plugin: str  # The folder of the plugin that it came with, if any.
    is_agent: bool

    def names(self) -> set[str]:
        """With any that it gives itself, and after its plugin's."""
        own = {self.name, *re.findall(_NAME, read_text(self.path)[:4000])[:1]}
        return {f"{prefix}:{name}" for prefix in _plugin_names(self.plugin) for name in own} or own


def is_definition(path: str) -> bool:
    """The Markdown that comes with a skill counts too."""
    if os.path.basename(path) == "SKILL.md":
        return True
    if not path.lower().endswith((*DOCUMENT_ENDINGS, ".toml")):
        return False
    parts = path.split(os.sep)
    kinds = [kind for kind in _PATTERNS if kind != "skills" or not path.endswith(".toml")]
    return "node_modules" not in parts and any(
        _holds_definitions(os.sep.join(parts[:at])) for at, part in enumerate(parts[:-1]) if part in kinds
    )


def is_users_own(path: str) -> bool:
    """A definition that the user has for every project."""
    folders = [os.path.expanduser("~/.agents"), *map(user_folder, HOSTS)]
    below = next(filter(None, (relative(path, os.path.normpath(folder)) for folder in folders)), "")
    return bool(below) and not below.startswith("worktrees/") and is_definition(path)


def of_host(host: str, cwd: str, *, with_copies: bool = True) -> list[Definition]:
    """All that the host could load for a session in `cwd`. Copies are the plugins that it has installed."""
    tops = [*down_to(cwd, project_root(cwd)), os.path.expanduser("~")]
    folders = [os.path.join(top, name) for top in tops for name in facts(host).get("definitions_in", ())]
    roots = dict.fromkeys([*folders, user_folder(host)], "")
    roots |= {folder: folder for folder in _plugins(host, with_copies=with_copies)}
    return [
        Definition(path, _name_by_place(path, os.path.join(root, kind)), plugin, kind == "agents")
        for root, plugin in roots.items()
        for kind, patterns in _PATTERNS.items()
        for pattern in patterns
        for path in globs.expand(os.path.join(root, kind), pattern)
    ]


def called(name: str, among: list[Definition]) -> list[Definition]:
    """Hosts differ on which of two with one name wins, so both are taken. Of a plugin's copies, the first is."""
    names = {each: each.names() for each in among}
    exact = [each for each in among if name in names[each]]
    found = exact or [each for each in among if any(full.endswith(f":{name}") for full in names[each])]
    plugin = next((each.plugin for each in found if each.plugin), "")
    return [each for each in found if each.plugin in ("", plugin)]


def _name_by_place(path: str, folder: str) -> str:
    if os.path.basename(path) == "SKILL.md":
        return os.path.basename(os.path.dirname(path))
    name = os.path.splitext(os.path.relpath(path, folder))[0]
    return name.removesuffix(".agent").removesuffix(".prompt").replace(os.sep, ":")


def _holds_definitions(folder: str) -> bool:
    name = os.path.basename(folder)
    return (
        name in _SHARED_FOLDERS
        or any(name == f".{host}" or _is_hosts_own(host, folder) for host in HOSTS)
        or any(os.path.isfile(os.path.join(folder, manifest)) for manifest in _MANIFESTS)
    )


def _is_hosts_own(host: str, folder: str) -> bool:
    home = user_folder(host)
    return folder == home or folder.startswith(os.path.join(home, "plugins", ""))


def _plugins(host: str, *, with_copies: bool) -> Iterator[str]:
    """The likeliest first. One from the command line or a catalogue on this disk is used where it lies."""
    home = user_folder(host)
    lists = globs.expand(home, "plugins/*.json")
    yield from _on_command_line()
    for folder in _values("installLocation", lists):
        catalogues = [] if inside(folder, home) else [os.path.join(folder, _CATALOGUE)]
        yield from (os.path.normpath(os.path.join(folder, name)) for name in _values("source", catalogues))
    if with_copies:
        yield from _values("installPath", lists)
        for below in ("extensions/*", "installed-plugins/*/*", "plugins/cache/*/*/*"):
            for manifest in (*_MANIFESTS, "plugin.json"):
                found = sorted(globs.expand(home, f"{below}/{manifest}"), key=os.path.getmtime, reverse=True)
                yield from (path[: -len(manifest) - 1] for path in found)


def _values(key: str, paths: list[str]) -> list[str]:
    """The strings under that key, at any depth of these JSON files."""
    pattern = re.compile(rf'"{key}"\s*:\s*("(?:[^"\\\x00-\x1f]|\\["\\/])*")')
    return [json.loads(quoted) for path in paths for quoted in pattern.findall(read_text(path))]


def _on_command_line() -> list[str]:
    """Only Linux shows it."""
    pid = os.environ.get("CLAUDE_PID") or os.environ.get(calls.HOST_PID, "")
    try:
        with open(f"/proc/{int(pid)}/cmdline", "rb") as file:
            named = re.findall(r"\0--plugin-dir[=\0]([^\0]+)", os.fsdecode(file.read()))
        return [os.path.join(os.readlink(f"/proc/{int(pid)}/cwd"), name) for name in named]
    except (OSError, ValueError):
        return []


def _plugin_names(folder: str) -> set[str]:
    """A plugin in a host's cache lies in a folder for its version, below one with its name."""
    if not folder:
        return set()
    names = {os.path.basename(folder), os.path.basename(os.path.dirname(folder))}
    for manifest in _MANIFESTS:
        names.add(
            Payload({"it": read_text(os.path.join(folder, manifest)).lstrip()}).child("it").text("name")
        )
    return names - {""}
