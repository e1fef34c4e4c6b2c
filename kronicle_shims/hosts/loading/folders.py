"""The folders that hosts search."""

import os

from kronicle_shims.gate.scope import inside
from kronicle_shims.git import projects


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
