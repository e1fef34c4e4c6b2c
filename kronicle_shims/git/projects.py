"""Which git repository a folder belongs to, read from git's files without starting git."""

import os
from typing import NamedTuple

from kronicle_shims import inputs
from kronicle_shims.errors import KronicleError
from kronicle_shims.git import config, origins
from kronicle_shims.hashing import sha256


class Project(NamedTuple):
    """One checkout. `git_dir` is what its worktrees share, and `origin` what its clones share."""

    root: str
    git_dir: str
    origin: str

    def is_same(self, git_dir: str, origin: str) -> bool:
        return (git_dir != "" and git_dir == self.git_dir) or origins.are_same(origin, self.origin)

    def as_known(self, *, to_fleet: bool) -> "Project":
        """A fleet goes by the origin alone, since its machines may keep other projects at the same path."""
        return Project(self.root, "", self.origin) if to_fleet and self.origin else self

    def as_json(self) -> dict[str, str]:
        try:
            (self.root + self.git_dir + self.origin).encode()
        except UnicodeEncodeError:
            raise KronicleError(
                f"the repository {self.root} has a name that is not UTF-8. Rename it."
            ) from None
        return {
            "key": folder_key(self.root),
            "root": self.root,
            "git_dir": self.git_dir,
            "origin": self.origin,
        }


def folder_key(real_folder: str) -> str:
    """The namespace of the slugs of a folder's files."""
    allowed = "abcdefghijklmnopqrstuvwxyz0123456789._-"
    name = "".join(c if c in allowed else "-" for c in os.path.basename(real_folder).lower()).strip("._-")
    return f"{name[:60] or 'root'}-{sha256(os.fsencode(real_folder))[:8]}"


def containing(folder: str) -> Project | None:
    root = inputs.real_path(folder)
    while not (own := own_git_dir(root)):
        if _is_git_dir(root):
            return of_git_dir(root, root)
        root, child = os.path.split(root)
        if not child:
            return None
    return _project(root, own)


def of_git_dir(git_dir: str, work_tree: str) -> Project | None:
    """The project that `--git-dir` names. `work_tree` stands in where the folder does not tell its own."""
    git_dir = _follow(inputs.real_path(git_dir))
    if not inputs.exists(os.path.join(git_dir, "HEAD")):
        return None
    linked = _first_line(os.path.join(git_dir, "gitdir"))
    configured = config_values(os.path.join(git_dir, "config"), "core", "worktree")
    if linked or configured:
        work_tree = os.path.join(git_dir, os.path.dirname(linked) or configured[-1])
    elif os.path.basename(git_dir) == ".git":
        work_tree = os.path.dirname(git_dir)
    return _project(inputs.real_path(work_tree), git_dir)


def named_by_environment() -> Project | None:
    """KRONICLE_PROJECT names a folder. One that is in no repository is a project by itself."""
    folder = inputs.variable("KRONICLE_PROJECT") or inputs.variable("KRONICLE_LITE_PROJECT")
    if not folder:
        return None
    root = inputs.real_path(folder)
    return containing(root) or Project(root, os.path.join(root, ".git"), "")


def current(cwd: str) -> Project | None:
    """The project that a new stored document belongs to."""
    return named_by_environment() or containing(cwd)


def with_superprojects(project: Project) -> list[Project]:
    parent_folder = os.path.dirname(project.root)
    parent = containing(parent_folder) if parent_folder != project.root else None
    if parent is None:
        return [project]
    paths = config_values(os.path.join(parent.root, ".gitmodules"), "submodule", "path")
    if any(os.path.normpath(os.path.join(parent.root, path)) == project.root for path in paths):
        return [project, *with_superprojects(parent)]
    return [project]


def own_git_dir(root: str) -> str:
    """Where the HEAD of the checkout at `root` is kept, or "" if `root` is not the top of one."""
    git_dir = _follow(os.path.join(root, ".git"))
    return git_dir if inputs.exists(os.path.join(git_dir, "HEAD")) else ""


def config_values(path: str, section: str, key: str) -> list[str]:
    return config.values(read_git_file(path), section, key)


def read_git_file(path: str) -> str:
    """ "" if it cannot be read."""
    try:
        return inputs.read(path).decode(errors="replace")
    except OSError:
        return ""


def _is_git_dir(folder: str) -> bool:
    """As git itself tells a bare repository."""
    return all(inputs.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))


def _project(root: str, own: str) -> Project:
    common = inputs.real_path(os.path.join(own, _first_line(os.path.join(own, "commondir"))))
    urls = config_values(os.path.join(common, "config"), "remote.origin", "url")
    return Project(root, common, origins.key(urls[0], root) if urls and urls[0] else "")


def _follow(dot_git: str) -> str:
    pointer = _first_line(dot_git)
    if pointer.startswith("gitdir:"):
        return inputs.real_path(
            os.path.join(os.path.dirname(dot_git), pointer.removeprefix("gitdir:").strip())
        )
    return dot_git


def _first_line(path: str) -> str:
    return read_git_file(path).partition("\n")[0].strip()
