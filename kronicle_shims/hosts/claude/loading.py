"""The instruction files that Claude Code loads when a session starts."""

import fnmatch
import functools
import os
import re

from kronicle_shims.front.hosts import user_folder
from kronicle_shims.git import projects
from kronicle_shims.hosts.loading.folders import down_to, is_inside, project_root
from kronicle_shims.hosts.loading.host_settings import names, setting
from kronicle_shims.hosts.loading.imports import with_imports
from kronicle_shims.hosts.loading.launch import Launch, Place, each_alone, files_at, places_in

_MANAGED = (
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    r"C:\Program Files\ClaudeCode",
)


def launch(cwd: str) -> Launch:
    home = user_folder("claude")
    folders = [folder for folder in down_to(cwd) if not _is_main_checkout_above(folder, cwd)]
    own = places_in([home], "CLAUDE.md", "rules/**/*.md") + places_in(_MANAGED, "CLAUDE.md")
    family = places_in(folders, "CLAUDE.md", ".claude/CLAUDE.md") + places_in(down_to(cwd), "CLAUDE.local.md")
    if not set(files_at(family)) - set(files_at(own)):
        family += places_in(folders, "AGENTS.md", ".claude/AGENTS.md")
    places = family + places_in(folders, ".claude/rules/**/*.md")
    local = (os.path.join(cwd, ".claude", name) for name in ("settings.json", "settings.local.json"))
    excludes = [
        p for file in (os.path.join(home, "settings.json"), *local) for p in names(file, "claudeMdExcludes")
    ]

    def kept(places: list[Place]) -> list[str]:
        return [path for path in files_at(places) if not any(fnmatch.fnmatch(path, p) for p in excludes)]

    @functools.cache
    def may_import_from_outside() -> bool:
        state, key = state_file(), "hasClaudeMdExternalIncludesApproved"
        return not os.path.exists(state) or setting(state, "projects", project_root(cwd), key) is True

    project = with_imports(kept(places), 4, lambda path: is_inside(path, cwd) or may_import_from_outside())
    return Launch(with_imports(kept(own), 4), project, each_alone(own + places), memory=_memory(home, cwd))


def state_file() -> str:
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")


def _is_main_checkout_above(folder: str, cwd: str) -> bool:
    """A worktree inside its main checkout has its own copies of the committed files."""
    own, other = projects.containing(cwd), projects.containing(folder)
    return bool(own and other and own.git_dir == other.git_dir and own.root != other.root)


def _memory(home: str, cwd: str) -> list[str]:
    project = projects.containing(cwd)
    folder = re.sub(r"[^A-Za-z0-9]", "-", os.path.dirname(project.git_dir) if project else cwd)
    return files_at(places_in([os.path.join(home, "projects", folder, "memory")], "MEMORY.md"))
