"""Reading refs from git's files, so that a check starts no git process while they stand still."""

import os

from kronicle_shims import inputs
from kronicle_shims.git.projects import Project, own_git_dir, read_git_file

_REFLOG_TAIL = 64 * 1024


def head(project: Project) -> str:
    return _follow(project, read_git_file(os.path.join(own_git_dir(project.root), "HEAD")))


def resolve(project: Project, name: str) -> str:
    """ "" if the files do not have it."""
    candidates = (name, f"refs/remotes/{name}", f"refs/heads/{name}", f"refs/tags/{name}")
    found = (_follow(project, f"ref: {ref}") for ref in candidates if ref.startswith("refs/"))
    return next((commit for commit in found if commit), "")


def only_committed_since(project: Project, earlier: str, now: str) -> bool:
    """Whether HEAD got from `earlier` to `now` by plain commits, which cannot move a merge base."""
    try:
        with open(os.path.join(own_git_dir(project.root), "logs", "HEAD"), "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _REFLOG_TAIL))
            lines = file.read().decode(errors="replace").split("\n")
    except OSError:
        lines = []
    for line in filter(None, reversed(lines)):
        if now == earlier:
            break
        words = line.split(" ", 2)
        if words[1:2] != [now] or not line.partition("\t")[2].startswith("commit: "):
            return False
        now = words[0]
    return now == earlier


def last_fetch(project: Project, name: str) -> int:
    """In milliseconds. A fetch that failed leaves FETCH_HEAD empty, and a new clone has none."""
    fetch_heads = [
        os.path.join(folder, "FETCH_HEAD") for folder in (own_git_dir(project.root), project.git_dir)
    ]
    written = [os.path.join(project.git_dir, path) for path in (f"refs/remotes/{name}", "packed-refs")]
    return max(map(inputs.written_at, fetch_heads)) or max(map(inputs.written_at, written))


def _follow(project: Project, content: str) -> str:
    for _ in range(5):
        if not content.startswith("ref: "):
            return content.strip()
        ref = content[5:].strip()
        content = read_git_file(os.path.join(project.git_dir, ref)) or _packed(project, ref)
    return ""


def _packed(project: Project, ref: str) -> str:
    before, found, _ = read_git_file(os.path.join(project.git_dir, "packed-refs")).partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else ""
