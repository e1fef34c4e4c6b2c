"""Anchors as files in a git ref, fetched and pushed from a scratch repository so that no other is touched."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.git.run import GitFailed, git, git_bytes

REFS = "refs/kronicle/anchors"
_LARGEST_ANCHOR = 4096


class Unreachable(KronicleError):
    code = "remote_unreachable"


class Mirror:
    """Each signing key has a ref, and each of its anchors is a commit that adds one file."""

    def __init__(self, folder: str, url: str) -> None:
        self.folder, self.url = folder, url

    def fetch(self) -> list[bytes]:
        """The files of every key's ref."""
        self._contact("fetch", "--quiet", "--no-tags", "--", self.url, f"+{REFS}/*:{REFS}/*")
        blobs: dict[str, int] = {}
        for ref in git(self.folder, "for-each-ref", "--format=%(refname)", REFS).split():
            for entry in git(self.folder, "ls-tree", "--long", ref).splitlines():
                _, kind, blob, size = entry.split()[:4]
                if kind == "blob" and int(size) <= _LARGEST_ANCHOR:
                    blobs[blob] = int(size)
        batch = git_bytes(self.folder, "cat-file", "--batch", stdin="".join(f"{b}\n" for b in blobs).encode())
        found, end = [], 0
        for length in blobs.values():
            start = batch.index(b"\n", end) + 1
            found.append(batch[start : start + length])
            end = start + length + 1
        return found

    def add(self, key_id: str, name: str, content: bytes) -> None:
        """After `fetch`. It never forces, so it fails if another push came in between."""
        ref = f"{REFS}/{key_id}"
        parent = git(self.folder, "for-each-ref", "--format=%(objectname)", ref)
        entries = git_bytes(self.folder, "ls-tree", parent) if parent else b""
        entries += f"100644 blob {self._store('blob', content)}\t{name}\n".encode()
        # Written out, because `commit-tree` would publish the user's name and could ask for a signing key.
        who = f"kronicle <kronicle@localhost> {times.now() // times.SECOND} +0000"
        lines = [f"tree {git(self.folder, 'mktree', stdin=entries)}"]
        if parent:
            lines.append(f"parent {parent}")
        lines += [f"author {who}", f"committer {who}", "", f"Anchor {name}", ""]
        commit = self._store("commit", "\n".join(lines).encode())
        self._contact("push", "--quiet", "--no-verify", "--no-signed", "--", self.url, f"{commit}:{ref}")

    def _store(self, kind: str, content: bytes) -> str:
        return git(self.folder, "hash-object", "-t", kind, "-w", "--stdin", stdin=content)

    def _contact(self, verb: str, *words: str) -> None:
        try:
            git(self.folder, verb, *words)
        except GitFailed as error:
            cause = str(error).replace(self.url, without_credentials(self.url)).rstrip(". ")
            raise Unreachable(
                f"cannot {verb} the anchors at {without_credentials(self.url)}: {cause}. "
                "Check the remote, and your access to it."
            ) from None


@contextmanager
def mirror(url: str) -> Iterator[Mirror]:
    with tempfile.TemporaryDirectory(prefix="kronicle-anchors-") as folder:
        git(folder, "init", "--quiet", "--bare", "--template=")
        with open(os.path.join(folder, "config"), "a") as config:
            config.write("[core]\nhooksPath = no-hooks\n[gc]\nauto = 0\n[maintenance]\nauto = false\n")
        yield Mirror(folder, url)


def locate(remote: str, cwd: str) -> str:
    """A URL or an absolute path, from one of those or from the name of a remote of the repository at `cwd`."""
    if not remote or not remote.isprintable():
        raise KronicleError("the remote is empty or has a control character. Give a URL, a path or a name.")
    with suppress(GitFailed):
        remote = git(cwd, "remote", "get-url", "--push", "--", remote)
        cwd = git(cwd, "rev-parse", "--show-toplevel")
    if remote.startswith("file:///") and os.name == "posix":  # One remote, however it is spelled.
        remote = unquote(remote.removeprefix("file://"))
    is_url = re.match(r"[^/\\]+:", remote) and not os.path.isabs(remote)
    return remote if is_url else os.path.realpath(os.path.join(cwd, os.path.expanduser(remote)))


def without_credentials(url: str) -> str:
    """Over HTTP a user name alone can be a token."""
    return re.sub(r"^(https?://)[^/]*@|^(\w+://[^/:@]*):[^/]*(?=@)", r"\1\2", url)
