"""The instruction files that each host loads when a session starts."""

import fnmatch
import functools
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from kronicle_shims import globs
from kronicle_shims.gate.instructions import is_conditional
from kronicle_shims.git import projects
from kronicle_shims.hosts.loading.folders import (
    claude_state_file,
    down_to,
    is_inside,
    project_root,
    user_folder,
)
from kronicle_shims.hosts.loading.host_settings import names, setting
from kronicle_shims.hosts.loading.imports import read_text, with_imports
from kronicle_shims.hosts.loading.nested import COPILOT_IMPORTING, COPILOT_PLAIN

_CLAUDE_MANAGED = (
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    r"C:\Program Files\ClaudeCode",
)
_CODEX_BUDGET = 32 * 1024

Place = tuple[str, str]  # A folder, and a pattern below it.


@dataclass
class Launch:
    user: list[str]  # Loaded whatever the project.
    project: list[str]
    places: list[list[Place]]  # Where a new file would be loaded: in each group, the first that has one.
    memory: list[str] = field(default_factory=list)  # What the host writes for itself.
    cut: dict[str, int] = field(default_factory=dict)  # Files of which only so many lines are loaded.

    @property
    def passed_over(self) -> list[str]:
        """Files in those places that are not loaded."""
        loaded = {os.path.realpath(path) for path in self.user + self.project}
        alone = _files([group[0] for group in self.places if len(group) == 1])
        unloaded = [path for path in alone if os.path.realpath(path) not in loaded]
        return unloaded + [path for path, lines in self.cut.items() if not lines]

    def everywhere(self, path: str, root: str) -> bool | None:
        """A user's own file applies in every project, even if it is kept in a repository of dotfiles."""
        return True if path in self.user and not is_inside(path, root) else None


def launch_of(host: str, cwd: str, other_roots: Iterable[str] = ()) -> Launch:
    launch = _HOSTS[host](cwd)
    for other in map(_HOSTS[host], other_roots):
        launch.project += other.project
        launch.places += other.places
    return launch


def launch_of_any(cwd: str) -> Launch:
    """For an agent that is not known: the project's files that any host would load."""
    launches = [launch(cwd) for launch in _HOSTS.values()]
    root = project_root(cwd)
    files = (path for launch in launches for path in launch.project if is_inside(os.path.dirname(path), root))
    groups = (tuple(group) for launch in launches for group in launch.places if is_inside(group[0][0], root))
    return Launch([], list(dict.fromkeys(files)), list(map(list, dict.fromkeys(groups))))


def _claude(cwd: str) -> Launch:
    home = user_folder("claude")
    folders = [folder for folder in down_to(cwd) if not _is_main_checkout_above(folder, cwd)]
    own = _places([home], "CLAUDE.md", "rules/**/*.md") + _places(_CLAUDE_MANAGED, "CLAUDE.md")
    family = _places(folders, "CLAUDE.md", ".claude/CLAUDE.md") + _places(down_to(cwd), "CLAUDE.local.md")
    if not set(_files(family)) - set(_files(own)):
        family += _places(folders, "AGENTS.md", ".claude/AGENTS.md")
    places = family + _places(folders, ".claude/rules/**/*.md")
    local = (os.path.join(cwd, ".claude", name) for name in ("settings.json", "settings.local.json"))
    excludes = [
        p for file in (os.path.join(home, "settings.json"), *local) for p in names(file, "claudeMdExcludes")
    ]

    def kept(places: list[Place]) -> list[str]:
        return [path for path in _files(places) if not any(fnmatch.fnmatch(path, p) for p in excludes)]

    @functools.cache
    def may_import_from_outside() -> bool:
        state, key = claude_state_file(), "hasClaudeMdExternalIncludesApproved"
        return not os.path.exists(state) or setting(state, "projects", project_root(cwd), key) is True

    project = with_imports(kept(places), 4, lambda path: is_inside(path, cwd) or may_import_from_outside())
    return Launch(with_imports(kept(own), 4), project, _each(own + places), _claude_memory(home, cwd))


def _is_main_checkout_above(folder: str, cwd: str) -> bool:
    """A worktree inside its main checkout has its own copies of the committed files."""
    own, other = projects.containing(cwd), projects.containing(folder)
    return bool(own and other and own.git_dir == other.git_dir and own.root != other.root)


def _claude_memory(home: str, cwd: str) -> list[str]:
    project = projects.containing(cwd)
    folder = re.sub(r"[^A-Za-z0-9]", "-", os.path.dirname(project.git_dir) if project else cwd)
    return _files(_places([os.path.join(home, "projects", folder, "memory")], "MEMORY.md"))


def _codex(cwd: str) -> Launch:
    home = user_folder("codex")
    folders = down_to(cwd, project_root(cwd))
    configs = _codex_configs(home, folders)

    def config_with(key: str) -> tuple[str, str]:
        return next((path for path in configs if setting(path, key) is not None), ""), key

    usual = ["AGENTS.override.md", "AGENTS.md"]
    choices = usual + names(*config_with("project_doc_fallback_filenames"))
    own = _places([home], *usual)
    groups = [_places([folder], *choices) for folder in folders]
    user = [path for path in _files(own) if read_text(path).strip()][:1]
    # In a project even an empty file hides those after it.
    launch = Launch(user, [path for group in groups for path in _files(group)[:1]], [own, *groups])
    for group in groups:
        launch.cut |= dict.fromkeys(_files(group)[1:], 0)
    budget = setting(*config_with("project_doc_max_bytes"))
    left = budget if isinstance(budget, int) else _CODEX_BUDGET
    for path in launch.project:
        data = read_text(path).encode()
        if len(data) > left:
            launch.cut[path] = data[: max(left, 0)].count(b"\n")
        left -= len(data)
    return launch


def _codex_configs(home: str, folders: list[str]) -> list[str]:
    """The one that wins comes first. A folder's own counts only if the user trusts it."""
    own, project = os.path.join(home, "config.toml"), projects.containing(folders[0])
    main_checkout = os.path.dirname(project.git_dir) if project else folders[0]

    def is_trusted(folder: str) -> bool:
        levels = (setting(own, "projects", key, "trust_level") for key in (folder, folders[0], main_checkout))
        return next(filter(None, levels), None) == "trusted"

    local = [
        os.path.join(folder, ".codex", "config.toml") for folder in reversed(folders) if is_trusted(folder)
    ]
    return [*local, own, "/etc/codex/config.toml"]


def _gemini(cwd: str) -> Launch:
    home = user_folder("gemini")
    configs = (os.path.join(folder, "settings.json") for folder in (os.path.join(cwd, ".gemini"), home))
    chosen = [*next(filter(None, (names(path, "context", "fileName") for path in configs)), []), "GEMINI.md"]
    own = _places([home], *chosen)
    places = _places(down_to(cwd, project_root(cwd)), *chosen)
    project = with_imports(_files(places), 5, lambda path: is_inside(path, project_root(cwd)), from_link=True)
    return Launch(with_imports(_files(own), 5, from_link=True), project, _each(own + places))


def _cursor(cwd: str) -> Launch:
    folders = down_to(cwd, project_root(cwd))
    plain, rules = _places(folders, "AGENTS.md", "CLAUDE.md"), _places(folders, ".cursor/rules/**/*.mdc")
    return Launch([], _files(plain) + with_imports(_files(rules), 1), _each(plain + rules))


def _copilot(cwd: str) -> Launch:
    root = project_root(cwd)
    extra = [name.strip() for name in os.environ.get("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "").split(",")]
    folders = down_to(cwd, root) + [os.path.join(cwd, name) for name in extra if name]
    own = _places([user_folder("copilot")], "copilot-instructions.md", "instructions/**/*.instructions.md")
    importing = _places(folders, *COPILOT_IMPORTING)
    plain = _places(folders, *COPILOT_PLAIN)
    project = with_imports(_files(importing), 5, lambda path: is_inside(path, root)) + _files(plain)
    return Launch(_files(own), project, _each(own + importing + plain))


def _places(folders: Iterable[str], *patterns: str) -> list[Place]:
    return [(folder, pattern) for folder in folders for pattern in patterns]


def _files(places: list[Place]) -> list[str]:
    return [path for place in places for path in globs.expand(*place) if not is_conditional(path)]


def _each(places: list[Place]) -> list[list[Place]]:
    return [[place] for place in places]


_HOSTS: dict[str, Callable[[str], Launch]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "cursor": _cursor,
    "copilot": _copilot,
}
