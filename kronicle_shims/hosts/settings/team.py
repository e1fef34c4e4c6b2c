"""What `setup --team` adds to a repository besides the hooks, and what would keep its files from a teammate."""

import os
from contextlib import suppress

from kronicle_shims import files
from kronicle_shims.errors import KronicleError
from kronicle_shims.front.hosts import HOSTS, hooks_file
from kronicle_shims.gate.policy import FILE_NAME
from kronicle_shims.git import projects
from kronicle_shims.git.run import GitFailed, git
from kronicle_shims.hosts.loading.folders import is_inside
from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.settings.registered import Owner, registered

# It names only keys that release 0.1.0 knows, since that refuses every command over any other.
_POLICY = """\
# kronicle's policy for this repository, from `kronicle setup --team`.

# Refuse when a document that the caller relies on has changed on this ref, and is not merged here yet.
"""
_NO_UPSTREAM = '# upstream = "origin/main"\n'
_USUAL_BRANCHES = ("main", "master", "trunk")


def root_of(cwd: str) -> str:
    project = projects.containing(cwd)
    if project is None:
        raise KronicleError("this folder is in no git repository. Run `kronicle setup --team` inside one.")
    return project.root


def refuse_own_settings(path: str, root: str) -> None:
    if not is_inside(path, root) or path in (os.path.realpath(hooks_file(host, "")) for host in HOSTS):
        raise KronicleError(
            f"{path} is not this repository's alone. Nothing was changed. "
            "Keep the team's settings in a file of their own, not in a link or your home folder."
        )


def add_policy(root: str, *, dry_run: bool) -> tuple[str, list[str]]:
    """Its path, or "" if there is one already, and the steps that are left."""
    path = os.path.join(root, FILE_NAME)
    if os.path.lexists(path):
        return "", []
    upstream = _default_branch(root)
    if not dry_run:
        files.write_atomic(path, _policy(upstream).encode(), 0o644)
    return path, [] if upstream else [f"Set `upstream` in {path}: origin's default branch is not known here."]


def remove_policy(root: str, leaving: list[str], *, dry_run: bool) -> str:
    """Its path, or "" if it stays: somebody has edited it, or a host that is not `leaving` still has hooks."""
    path = os.path.join(root, FILE_NAME)
    text = read_text(path).replace("\r\n", "\n")
    is_unedited = text in (_policy(""), _policy(text.rpartition(' = "')[2].partition('"')[0]))
    if not is_unedited or any(Owner.TEAM in registered(host, root) for host in {*HOSTS} - {*leaving}):
        return ""
    if not dry_run:
        files.remove(path)
    return path


def ignored(root: str, paths: list[str]) -> list[str]:
    """A step for each of them that `git add` would pass over."""
    with suppress(GitFailed):  # It exits 1 for none.
        listed = git(root, "check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(paths)))
        return [f"git ignores {path}. Add it with `git add -f`." for path in listed.split("\0") if path]
    return []


def _policy(upstream: str) -> str:
    quoted = upstream.replace('"', '\\"')
    return _POLICY + (f'upstream = "{quoted}"\n' if upstream else _NO_UPSTREAM)


def _default_branch(root: str) -> str:
    """As every clone names it, or "". No remote is asked."""
    with suppress(GitFailed):
        head = git(root, "symbolic-ref", "refs/remotes/origin/HEAD")
        git(root, "rev-parse", "--verify", head)
        return head.removeprefix("refs/remotes/")
    with suppress(GitFailed):
        refs = git(root, "for-each-ref", "--format=%(refname)", "refs/remotes", "refs/heads").split("\n")
        # Before the first push, origin's branches are the ones that it is about to get.
        has_fetched = any(ref.startswith("refs/remotes/") for ref in refs)
        folder = "refs/remotes/origin/" if has_fetched else "refs/heads/"
        branches = [ref.removeprefix(folder) for ref in refs if ref.startswith(folder)]
        branches = branches if has_fetched else branches or [git(root, "branch", "--show-current")]
        likely = [name for name in _USUAL_BRANCHES if name in branches] or branches
        is_known = likely and (len(likely) == 1 or likely[0] in _USUAL_BRANCHES)
        if is_known and (has_fetched or git(root, "remote").split() in ([], ["origin"])):
            return f"origin/{likely[0]}"
    return ""
