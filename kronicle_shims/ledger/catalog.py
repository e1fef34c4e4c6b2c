"""Lists of documents and blocks. Where `projects` are asked for, global documents count, and none means all."""

from collections.abc import Sequence

from kronicle_shims.git.projects import Project
from kronicle_shims.ledger import blocks, documents
from kronicle_shims.ledger.blocks import BlockRow
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.outputs import targets
from kronicle_shims.store.base import Store

FACT_PREFIX = "facts/"
_IS_FACT = f"slug LIKE '{FACT_PREFIX}%'"


def tracked(store: Store, projects: Sequence[Project]) -> list[Document]:
    return [document for document in _applying(store, projects, "path > ''") if document.on_disk]


def readable(store: Store, projects: Sequence[Project]) -> list[Document]:
    """A tool's target is nobody's reading matter."""
    found = _applying(store, projects, "state IN (?, ?)", documents.STORED, documents.TRACKED)
    return [
        document for document in found if not (document.is_output and document.source_kind == targets.KIND)
    ]


def with_sources(store: Store) -> list[Document]:
    return documents.select(store, "has_lineage = 1")


def facts_with_key(store: Store, key: str) -> list[Document]:
    """In every project."""
    ends_so = f"{_IS_FACT} AND substr(slug, length(slug) - {len(key)}) = ?"
    found = documents.select(store, ends_so, (f"/{key}",))
    return [document for document in found if document.described.get("fact", {}).get("key") == key]


def fact_values(store: Store) -> list[tuple[str, str, str]]:
    """The document's id, the text and the status of every value that a fact has had, unchecked."""
    every = (
        f"SELECT b.doc_id, b.content, b.status FROM documents d JOIN blocks b USING (doc_id) WHERE {_IS_FACT}"
    )
    return [(doc_id, str(content), status) for doc_id, content, status in store.query(every)]


def live_fact_values(store: Store) -> list[tuple[str, str]]:
    """The block's id and the text of every fact as it is now, newest first and unchecked."""
    live = (
        "SELECT b.block_id, b.content FROM documents d JOIN blocks b USING (doc_id) "
        f"WHERE {_IS_FACT} AND b.status = 'live' ORDER BY b.seq DESC"
    )
    return [(block_id, str(content)) for block_id, content in store.query(live)]


def blocks_ever(store: Store, doc_id: str) -> list[BlockRow]:
    return blocks.select(store, "doc_id = ?", (doc_id,))


def live_block_counts(store: Store) -> dict[str, int]:
    counted = store.query("SELECT doc_id, count(*) FROM blocks WHERE status = 'live' GROUP BY doc_id")
    return {row[0]: row[1] for row in counted}


def checkpoint_count(store: Store) -> int:
    return int(store.query("SELECT count(*) FROM checkpoints")[0][0])


def _applying(store: Store, projects: Sequence[Project], where: str, *parameters: object) -> list[Document]:
    condition, named = documents.of_projects(projects, store)
    in_scope = f"({condition} OR root = '')" if projects else "1 = 1"
    # `where` comes first: it is the one whose index is worth using.
    return documents.select(store, f"({where}) AND {in_scope}", [*parameters, *named])
