"""Documents whose truth is in the ledger."""

import os
import re
from dataclasses import dataclass, field
from typing import Any

from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.git.projects import Project
from kronicle_shims.git.run import GitFailed, git
from kronicle_shims.ledger import documents, events, file_text, versions
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.readers import reads, record_read
from kronicle_shims.ledger.versions import Version
from kronicle_shims.secrets import masking
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.decode import normalise

_SLUG = re.compile(r"[a-z0-9][a-z0-9._-]{0,127}(/[^\s/\x00-\x1f\x7f]{1,255}){0,32}")


@dataclass
class Put:
    """`details` go into the `document.put` payload as they are: `source`, `syntax`, ..."""

    slug: str
    text: str
    title: str = ""
    project: Project | None = None
    redact_secrets: bool = False
    details: dict[str, Any] = field(default_factory=dict)
    derived_from: list[dict[str, Any]] = field(default_factory=list)
    idempotency_key: str | None = None


@dataclass
class Stored:
    document: Document
    head: events.Head
    events: int
    redactions: int


def put(workspace: Workspace, request: Put, actor: str) -> Stored:
    """Chains a version, which counts as its author's read of it."""
    check_slug(request.slug)
    text = cleared(workspace, "markdown", request.text, redact=request.redact_secrets)
    title = cleared(workspace, "title", request.title, redact=request.redact_secrets)
    store = workspace.library
    with store.writing():
        before = events.head(store)
        previous = documents.by_slug(store, request.slug)
        if previous and previous.state != documents.STORED:
            raise Refused(f"{request.slug} is a tracked file. Edit the file instead.", code="invalid_slug")
        if previous and _is_repeat(store, request.idempotency_key, previous):
            return Stored(previous, before, 0, 0)
        version = Version(request.slug, title or (previous.title if previous else request.slug), text, {})
        version.details = _details(request, store, previous)
        version.derived_from, version.idempotency_key = request.derived_from, request.idempotency_key
        document = versions.commit(store, previous, version, actor)
        if previous and previous.root and not document.root:
            reads.rescope(store, document)
        record_read.record(store, actor, [record_read.Shown(document)], via="put")
        head = events.head(store)
    redactions = len(masking.scan(request.text)) if request.redact_secrets else 0
    return Stored(document, head, head.seq - before.seq, redactions)


def check_slug(slug: str) -> None:
    if not _SLUG.fullmatch(slug) or masking.scan(slug):
        raise KronicleError(
            f"`{slug[:200]}` is not a valid slug. Use up to 128 of a-z, 0-9, `.`, `_` and `-`, "
            "starting with a letter or digit.",
            code="invalid_slug",
        )


def cleared(workspace: Workspace, name: str, text: str, *, redact: bool) -> str:
    """The text of the field `name`, fit for the ledger."""
    try:
        file_text.check_size(f"the {name}", len(text.encode()))
    except UnicodeEncodeError:
        raise KronicleError(f"the {name} is not valid Unicode. Save it as UTF-8.") from None
    if "\0" in text:
        raise KronicleError(f"the {name} holds a NUL character, so it is not text. Remove it.")
    text = normalise(text)
    if redact:
        return masking.redact(text, workspace.key)
    findings = masking.scan(text)
    if findings:
        where = ", ".join(f"{finding.detector} on line {finding.line}" for finding in findings[:5])
        raise Refused(
            f"the {name} holds a secret ({where}), which only a purge could take out again. "
            "Remove it, or pass --redact-secrets.",
            code="secret_detected",
            findings=[{"field": name, "detector": found.detector, "line": found.line} for found in findings],
        )
    return text


def _details(request: Put, store: Store, previous: Document | None) -> dict[str, Any]:
    """A document that applies everywhere goes on doing so, from whichever folder it is put again."""
    details = dict(request.details)
    if request.project and (previous is None or previous.root):
        details["project"] = request.project.as_known(to_fleet=store.shared).as_json()
    if request.derived_from:
        details["derived_from"] = request.derived_from
    return details


def _is_repeat(store: Store, key: str | None, document: Document) -> bool:
    where = "idempotency_key = ? AND version_of = ?"
    return key is not None and bool(store.one(f"SELECT 1 FROM events WHERE {where}", (key, document.doc_id)))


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
