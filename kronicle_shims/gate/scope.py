"""Which reads bear on a command, and which file each one is compared with."""

import os

from kronicle_shims import inputs
from kronicle_shims.git import projects
from kronicle_shims.git.projects import Project
from kronicle_shims.ledger.readers.reads import Read


class Scope:
    """The projects that a command acts on, innermost first. With none, everything applies."""

    def __init__(self, folder: str, git_dir: str = "") -> None:
        self.folder, self.git_dir = folder, git_dir
        inner = (projects.of_git_dir(git_dir, folder) if git_dir else None) or projects.containing(folder)
        self.projects = projects.with_superprojects(inner) if inner else []
        named = projects.named_by_environment()
        if named and not self.project_of(named):
            self.projects.append(named)

    def widened(self) -> "Scope":
        """The same folder, with every project's documents applying."""
        scope = Scope(self.folder)
        scope.projects = []
        return scope

    def project_of(self, thing: Read | Project) -> Project | None:
        return next(
            (project for project in self.projects if project.is_same(thing.git_dir, thing.origin)), None
        )

    def covers(self, thing: Read | Project | None) -> bool:
        return not (thing and thing.root and self.projects) or self.project_of(thing) is not None

    def file_for(self, read: Read) -> str:
        """The very file that was read or, once its worktree is gone, the same path in this project."""
        project = self.project_of(read) if read.root else None
        if project is None or project.root == read.root or inputs.has_entry(os.path.join(read.root, ".git")):
            return read.path
        return project.root + read.path[len(read.root) :] if inside(read.path, read.root) else read.path


def inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative(path: str, root: str) -> str:
    """With `/`, as git and policies write it; "" if `path` is not below `root`."""
    return path[len(root.rstrip(os.sep)) + 1 :].replace(os.sep, "/") if root and inside(path, root) else ""
