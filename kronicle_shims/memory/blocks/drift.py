"""Whether the file that a document came from still says the same."""

import os
from dataclasses import dataclass
from typing import Literal

from kronicle_shims.git.run import GitFailed, git
from kronicle_shims.ledger import documents
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Unreadable
from kronicle_shims.memory import project_documents
from kronicle_shims.memory.answers import TypedDict
from kronicle_shims.memory.project_documents import File
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.workspace import Workspace

State = Literal["current", "changed", "missing", "unavailable"]
_GIT_SECONDS = 10


class DiffStat(TypedDict):
    files_changed: int
    insertions: int
    deletions: int
    summary: str
    bound_from: str


class SourceDrift(TypedDict):
    slug: str
    doc_id: str
    revision: int
    repo_root: str | None
    path: str
    bound_commit: str | None
    bound_blob_sha: str | None
    state: Literal["current", "changed", "missing", "unavailable"]
    working_blob_sha: str | None
    head_commit: str | None
    diff_stat: DiffStat | None
    detail: str


@dataclass
class SourceFile:
    """A document's file, and the hash that its text had when the document was put.

    Without `file`, `is_gone` tells one that was removed from one that cannot be seen from here.
    """

    kind: str
    path: str
    binding: dict[str, str]
    hash_then: str
    file: File | None = None
    is_gone: bool = False
    problem: str = ""

    @property
    def is_unchanged(self) -> bool:
        return self.file is not None and self.file.text_hash == self.hash_then


def origin_of(workspace: Workspace, document: Document) -> SourceFile | None:
    source = document.described.get("source") or {}
    if not source.get("path") or document.state in (documents.UNTRACKED, documents.UPSTREAM):
        return None
    binding = source.get("git") or {}
    path = os.path.join(binding["repo_root"], binding["path"]) if binding else source["path"]
    origin = SourceFile(
        source.get("kind", "file"), path, binding, source.get("text_hash", document.markdown_hash)
    )
    try:
        origin.file = project_documents.load(path, workspace.key)
    except Unreadable as error:
        # A stored document may have been put on another machine.
        is_here = os.path.isdir(binding.get("repo_root") or document.root or os.path.dirname(path))
        origin.is_gone = document.on_disk or (is_here and not os.path.exists(path))
        origin.problem = error.problem if is_here or document.on_disk else "is not on this machine"
    return origin


def of(workspace: Workspace, document: Document) -> SourceDrift | None:
    origin = origin_of(workspace, document)
    if origin is None:
        return None
    binding = origin.binding
    blob = _ask(binding, "hash-object", "--", origin.path) if origin.file else None
    state = _state(origin, blob)
    said = {"current": "is unchanged", "changed": "has changed"}.get(state, origin.problem)
    return {
        "slug": document.slug,
        "doc_id": document.doc_id,
        "revision": document.revision,
        "repo_root": binding.get("repo_root"),
        "path": mask(binding.get("path", origin.path)),
        "bound_commit": binding.get("commit"),
        "bound_blob_sha": binding.get("blob_sha"),
        "state": state,
        "working_blob_sha": blob,
        "head_commit": _ask(binding, "rev-parse", "HEAD"),
        "diff_stat": _diff_stat(binding) if state == "changed" else None,
        "detail": mask(f"{origin.path} {said}"),
    }


def has_drifted(drift: SourceDrift) -> bool:
    return drift["state"] in ("changed", "missing")


def _state(origin: SourceFile, blob: str | None) -> State:
    if origin.file is None:
        return "missing" if origin.is_gone else "unavailable"
    if origin.is_unchanged or (blob and blob == origin.binding["blob_sha"]):
        return "current"
    return "changed"


def _diff_stat(binding: dict[str, str]) -> DiffStat | None:
    commit = binding.get("commit", "")
    if not commit.isalnum():
        return None
    words = ("diff", "--numstat", "--no-ext-diff", "--no-textconv", commit, "--", binding["path"])
    added, removed, *_ = [*(_ask(binding, "--literal-pathspecs", *words) or "").split("\t"), ""]
    if not (added.isdecimal() and removed.isdecimal()):
        return None
    return {
        "files_changed": 1,
        "insertions": int(added),
        "deletions": int(removed),
        "summary": f"+{added} -{removed} lines",
        "bound_from": "commit",
    }


def _ask(binding: dict[str, str], *words: str) -> str | None:
    try:
        return git(binding["repo_root"], *words, timeout=_GIT_SECONDS) if binding else None
    except GitFailed:
        return None
