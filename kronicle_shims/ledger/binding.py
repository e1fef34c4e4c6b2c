"""Recording where a stored document came from."""

import os
from typing import Any

from kronicle_shims.errors import KronicleError
from kronicle_shims.git.run import GitFailed, git


def source_of(path: str, *, bind_git: bool) -> dict[str, Any]:
    """The `source` of a `document.put`. The blob is that of the file as it is, committed or not."""
    real = os.path.realpath(path)
    source: dict[str, Any] = {"kind": "file", "path": real}
    if bind_git:
        folder = os.path.dirname(real)
        try:
            root, commit = git(folder, "rev-parse", "--show-toplevel", "HEAD").rsplit("\n", 1)
            blob = git(folder, "hash-object", "--", real)
        except GitFailed as error:
            raise KronicleError(
                f"cannot bind {path} to git: {error}. Use a file in a repository that has a commit.",
                code="invalid_source",
            ) from None
        root = os.path.realpath(root)
        inner = os.path.relpath(real, root).replace(os.sep, "/")
        source["git"] = {"repo_root": root, "commit": commit, "path": inner, "blob_sha": blob}
    return source
