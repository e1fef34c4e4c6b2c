"""The folder that a command acts on."""

from __future__ import annotations

import os

from kronicle_shims.files import native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from kronicle_shims.front.rules.verbs import Reading


def locate(reading: Reading, cwd: str, env: Mapping[str, str]) -> tuple[str, str]:
    """The folder, and the git directory if one was named."""
    folders = _given(reading, "folder", env)
    folder = cwd
    for step in folders if "folders-add-up" in reading.syntax else folders[-1:]:
        folder = resolve(folder, step)
    if inside := _given(reading, "project", env):
        folder = resolve(folder, inside[-1])
    if manifests := _given(reading, "manifest", env):
        folder = os.path.dirname(resolve(folder, manifests[-1]))
    # Without a git directory, git finds the repository from the folder, whatever the work tree is.
    if git_dirs := _given(reading, "git_dir", env):
        git_dir = resolve(folder, git_dirs[-1])
        trees = _given(reading, "work_tree", env)
        return resolve(folder, trees[-1]) if trees else _work_tree(git_dir, folder), git_dir
    return folder, ""


def resolve(folder: str, step: str) -> str:
    path = os.path.join(folder, native(step))
    try:  # `link/..` is the parent of where the link leads.
        return os.path.realpath(path) if ".." in step else os.path.normpath(path)
    except ValueError:  # No file can have this name.
        return os.path.normpath(path)


def _given(reading: Reading, key: str, env: Mapping[str, str]) -> list[str]:
    """The values of the variables and flags that the rule lists, the strongest last."""
    names = reading.tool.words(key)
    values = [env.get(name[1:]) for name in names if name.startswith("$")]
    # `--no-prefix` names no folder.
    given = [flag for flag in reading.places if flag.sure or flag.value != "false"]
    values += [flag.value for flag in given if flag.name in names]
    return [value for value in values if value]


def _work_tree(git_dir: str, folder: str) -> str:
    if os.path.basename(git_dir) == ".git":
        return os.path.dirname(git_dir)
    try:  # Git sets GIT_DIR for the hooks of a linked worktree or a submodule.
        with open(os.path.join(folder, ".git"), "rb") as file:
            linked = os.fsdecode(file.readline()).removeprefix("gitdir:").strip()
    except (OSError, ValueError):
        return git_dir
    return folder if resolve(folder, linked) == git_dir else git_dir
