"""Where hosts keep their files, and the folders that they search."""

from __future__ import annotations

import os

from kronicle_shims.gate.scope import inside
from kronicle_shims.git import projects

_MOVED_BY = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "copilot": "COPILOT_HOME"}


def user_folder(host: str) -> str:
    home = (host == "gemini" and os.environ.get("GEMINI_CLI_HOME")) or os.path.expanduser("~")
    return os.path.abspath(os.environ.get(_MOVED_BY.get(host, "")) or os.path.join(home, f".{host}"))


def claude_state_file() -> str:
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")


def project_root(cwd: str) -> str:
    """Outside a repository, `cwd` itself."""
    project = projects.containing(cwd)
    return project.root if project else os.path.realpath(cwd)


def down_to(folder: str, top: str = "") -> list[str]:
    """The folders from `top`, or from the root of the file system, down to `folder`."""
    folder = os.path.realpath(folder)
    parent = os.path.dirname(folder)
    return [folder] if folder in (top, parent) else [*down_to(parent, top), folder]


def is_inside(path: str, folder: str) -> bool:
    return inside(os.path.realpath(path), os.path.realpath(folder))
