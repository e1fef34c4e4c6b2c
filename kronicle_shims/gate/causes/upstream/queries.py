"""What only git itself can tell about an upstream ref."""

import time
from typing import Any

from kronicle_shims.git.projects import Project
from kronicle_shims.git.run import GitFailed, git, git_bytes
from kronicle_shims.ledger.file_text import Unreadable, as_text
from kronicle_shims.secrets.masking import redact


def commit_of(project: Project, name: str) -> str:
    return _object(project.root, f"{name}^{{commit}}")


def has_fetched_anything(project: Project) -> bool:
    return bool(git(project.root, "for-each-ref", "--count=1", "refs/remotes"))


def changed_files(
    project: Project, checkout: Project, name: str, head: str, upstream: str
) -> tuple[str, dict[str, list[str]]]:
    """For each path that changed upstream since the checkout's merge base: the two blobs, "" for none.

    `upstream` is a commit of `project`. Another clone may lack it, so this also says which root has the blobs.
    """
    if checkout.git_dir != project.git_dir and not commit_of(checkout, upstream):
        base = _merge_base(checkout, head, name)
        checkout, head = project, commit_of(project, base) or commit_of(project, "HEAD")
    if not head:
        return checkout.root, {}
    base = _merge_base(checkout, head, upstream)
    fields = git(checkout.root, "diff-tree", "-r", "-z", "--no-renames", base, upstream).split("\0")
    blobs = ([blob if blob.strip("0") else "" for blob in entry.split()[2:4]] for entry in fields[0::2])
    return checkout.root, dict(zip(fields[1::2], blobs, strict=False))


def describe(root: str, upstream: str, path: str, blobs: list[str] | None, key: bytes) -> dict[str, Any]:
    """Both texts, redacted, and the last commit that touched the file. No `blobs`: it is as at the merge base."""
    blobs = blobs or [_object(root, f"{upstream}:{path}")] * 2
    last = (
        "--literal-pathspecs",
        "log",
        "-1",
        "--no-show-signature",
        "--format=%h%x00%an",
        upstream,
        "--",
        path,
    )
    commit, _, author = git(root, *last).partition("\0")
    base, now = (_text(root, blob, key) for blob in blobs)
    return {"base": base, "now": now, "blob": blobs[1], "commit": commit, "author": author}


def fetch(project: Project, name: str, known: str, budget: float) -> str:
    """Gets the remote branch's newest commit and returns its id. Raises GitFailed.

    No ref moves, because a fetch behind the user's back would defeat `git push --force-with-lease`.
    """
    deadline = time.monotonic() + budget
    name = name.removeprefix("refs/remotes/")
    remotes = [remote for remote in git(project.root, "remote").split("\n") if name.startswith(f"{remote}/")]
    if not remotes:
        raise GitFailed("it is not a branch of one of this repository's remotes")
    remote = max(remotes, key=len)
    branch = name[len(remote) + 1 :]
    ref = branch if branch == "HEAD" else f"refs/heads/{branch}"
    listed = git(project.root, "ls-remote", "--", remote, ref, timeout=deadline - time.monotonic())
    commit = next((line.split("\t")[0] for line in listed.split("\n") if line.endswith(f"\t{ref}")), "")
    if not commit:
        raise GitFailed(f"{remote} has no such branch")
    if commit != known:
        quietly = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
        git(
            project.root,
            "fetch",
            *quietly,
            "--refmap=",
            "--",
            remote,
            ref,
            timeout=deadline - time.monotonic(),
        )
    return commit


def _object(root: str, name: str) -> str:
    try:
        return git(root, "rev-parse", "--verify", "--end-of-options", name)
    except GitFailed:
        return ""


def _merge_base(project: Project, head: str, upstream: str) -> str:
    try:
        return git(project.root, "merge-base", head, upstream)
    except GitFailed:  # A shallow clone may not reach it. Then every difference counts.
        return head


def _text(root: str, blob: str, key: bytes) -> str:
    try:
        return redact(as_text(blob, git_bytes(root, "cat-file", "blob", blob)), key) if blob else ""
    except Unreadable:
        return ""
