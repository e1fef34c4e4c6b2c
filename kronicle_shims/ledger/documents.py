"""The documents table: the newest state of each document."""

import os
from collections.abc import Sequence
from typing import Any

from kronicle_shims.front import jsonlite
from kronicle_shims.git import origins
from kronicle_shims.git.projects import Project
from kronicle_shims.hashing import seal
from kronicle_shims.ledger import events
from kronicle_shims.store.base import Row, Store

STORED = "stored"  # Its truth is in the ledger.
TRACKED = "tracked"  # Its truth is on disk, at `path`.
MISSING = "missing"  # Tracked, and last seen gone or unreadable.
UNTRACKED = "untracked"
UPSTREAM = "upstream"  # A tracked file as it stands on another git ref.

FROM_COMMAND = "command"  # The `truth` of a command's output. Its state is STORED, as format 1 derives it.

COLUMNS = (
    *("doc_id", "slug", "title", "revision", "seq", "markdown_hash", "state", "path"),
    *("root", "git_dir", "origin", "has_lineage", "details", "updated_at"),
)
# The last column is a second witness, from the chain's own index, to which version is the newest.
DOCUMENT_COLUMNS = (
    ", ".join(f"d.{column}" for column in COLUMNS)
    + ", d.seal, (SELECT max(v.seq) FROM events v WHERE v.version_of = d.doc_id)"
)


class Document:
    """`seq` is the event of the newest version. `path` is the real path of a file whose truth is on disk."""

    def __init__(
        self,
        doc_id: str,
        slug: str = "",
        title: str = "",
        revision: int = 0,
        seq: int = 0,
        markdown_hash: str = "",
        state: str = STORED,
        path: str = "",
        root: str = "",
        git_dir: str = "",
        origin: str = "",
        has_lineage: int = 0,
        details: str = "{}",
        updated_at: str = "",
    ) -> None:
        self.doc_id, self.slug, self.title, self.revision = doc_id, slug, title, revision
        self.seq, self.markdown_hash, self.state, self.path = seq, markdown_hash, state, path
        self.root, self.git_dir, self.origin = root, git_dir, origin
        self.has_lineage, self.details, self.updated_at = has_lineage, details, updated_at

    @property
    def project(self) -> Project | None:
        return Project(self.root, self.git_dir, self.origin) if self.root else None

    @property
    def on_disk(self) -> bool:
        return self.state in (TRACKED, MISSING)

    @property
    def described(self) -> dict[str, Any]:
        """What the last put said beside the text: `source`, `project`, `truth`, `syntax`, `global`, ..."""
        return dict(jsonlite.loads(self.details))

    @property
    def is_output(self) -> bool:
        return not self.path and self.described.get("truth") == FROM_COMMAND

    @property
    def source_kind(self) -> str:
        return str(self.described.get("source", {}).get("kind", ""))

    @property
    def is_markdown(self) -> bool:
        return self.described.get("syntax") != "plain"

    def describe(self, details: dict[str, Any]) -> None:
        project = details.get("project") or details.get("source", {}).get("project") or {}
        self.details = jsonlite.dumps(details, sort_keys=True)
        self.state = {"disk": TRACKED, "upstream": UPSTREAM}.get(details.get("truth", ""), STORED)
        self.path = details["source"]["path"] if self.state == TRACKED else ""
        self.root = project.get("root", "")
        self.git_dir = project.get("git_dir", self.root and os.path.join(self.root, ".git"))
        self.origin = project.get("origin", "")
        self.has_lineage = int(bool(self.has_lineage or details.get("derived_from")))

    def as_json(self) -> dict[str, object]:
        named = {name: getattr(self, name) for name in ("doc_id", "slug", "title", "revision")}
        return {**named, "chain_seq": self.seq, "path": self.path or None}

    def row(self) -> Row:
        values = tuple(getattr(self, column) for column in COLUMNS)
        return (*values, seal(values))


def checked(store: Store, row: Sequence[Any]) -> Document:
    """The document in a row of DOCUMENT_COLUMNS."""
    *values, sealed, newest = row
    document = Document(*values)
    if seal(tuple(values)) != sealed or document.seq != newest:
        raise store.damaged(f"the row of document {document.slug or '(gone)'} does not match the chain")
    return document


def select(store: Store, where: str = "1 = 1", parameters: Sequence[object] = ()) -> list[Document]:
    rows = store.query(f"SELECT {DOCUMENT_COLUMNS} FROM documents d WHERE {where}", parameters)
    return [checked(store, row) for row in rows]


def by_id(store: Store, doc_id: str) -> Document | None:
    return next(iter(select(store, "doc_id = ?", (doc_id,))), None)


def by_slug(store: Store, slug: str) -> Document | None:
    return _newest(select(store, "slug = ?", (slug,)))


def by_path(store: Store, real_path: str) -> Document | None:
    return _newest(select(store, "path = ?", (real_path,)))


def tracked_paths(store: Store, *, unless_ending: tuple[str, ...]) -> list[str]:
    """Unchecked, and so quick enough for a hook."""
    where = f"state IN ('{TRACKED}', '{MISSING}')" + " AND lower(path) NOT LIKE ?" * len(unless_ending)
    rows = store.query(f"SELECT path FROM documents WHERE {where}", [f"%{end}" for end in unless_ending])
    return [str(path) for (path,) in rows]


def of_projects(projects: Sequence[Project], store: Store) -> tuple[str, list[str]]:
    """An SQL condition, and its parameters, for the documents of any of these projects."""
    terms = [("git_dir", project.git_dir) for project in projects]
    if own := [project.origin for project in projects if project.origin]:
        stored = [str(key) for (key,) in store.query("SELECT DISTINCT origin FROM documents")]
        terms += [("origin", key) for key in stored if any(origins.are_same(key, ours) for ours in own)]
    condition = " OR ".join(f"{column} = ?" for column, _ in terms) or "1 = 0"
    # A folder's name need not be UTF-8, which SQL's text must be.
    return f"({condition})", [value.encode(errors="replace").decode() for _, value in terms]


def exist(store: Store, projects: Sequence[Project]) -> bool:
    condition, parameters = of_projects(projects, store)
    return bool(
        store.one(f"SELECT 1 FROM documents WHERE {condition} AND state <> '{UNTRACKED}' LIMIT 1", parameters)
    )


def as_of(store: Store, document: Document, seq: int) -> Document:
    """With the version that it had by then. Its `seq` is 0 if it had none."""
    sql = "SELECT max(seq) FROM events WHERE version_of = ? AND seq <= ?"
    older = Document(*document.row()[:-1])
    older.seq = store.query(sql, (document.doc_id, seq))[0][0] or 0
    older.markdown_hash = events.get(store, older.seq).payload["markdown_hash"] if older.seq else ""
    return older


def was_gone_by(store: Store, document: Document, seq: int) -> bool:
    where = "seq > ? AND seq <= ? AND event_type IN ('document.missing', 'document.renamed')"
    found = list(events.select(store, where, (document.seq, seq)))
    return any(event.payload["doc_id"] == document.doc_id for event in found)


def text_at(store: Store, seq: int) -> str:
    """The text of the version that event `seq` chained."""
    return str(events.get(store, seq).payload["markdown"])


def save(store: Store, document: Document) -> None:
    store.upsert("documents", (*COLUMNS, "seal"), document.row())


def _newest(found: list[Document]) -> Document | None:
    return max(found, key=lambda document: document.seq, default=None)
