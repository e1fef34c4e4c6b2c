"""Finding the blocks that match a query."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from os.path import lexists
from typing import Literal

from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.scope import Scope
from kronicle_shims.memory.recall import search_index
from kronicle_shims.memory.recall.words import Query, phrase
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

Mode = Literal["all_terms", "any_term", "none"]
_MOST_COUNTED = 1000
# CROSS JOIN keeps the full-text match as the outer loop.
_MATCHING = (
    "FROM words CROSS JOIN entries e ON e.id = words.rowid CROSS JOIN documents d ON d.id = e.document "
    "WHERE words MATCH ?"
)
# FTS5 sorts by `rank` itself, so that only the best matches are joined.
_RANKED = "rank MATCH 'bm25(1.0, 0.3)'"


@dataclass
class Search:
    stores: Sequence[Store]
    query: Query
    scope: Scope
    limit: int
    include_ended: bool
    skipped_doc_ids: Sequence[str]


@dataclass
class Match:
    """`score` is BM25's: lower is better."""

    store: Store
    block_id: str
    score: float


@dataclass
class Found:
    """`hidden` counts matches in other projects, and `flaw` is an event that could not be indexed, or 0."""

    mode: Mode = "none"
    matches: list[Match] = field(default_factory=list)
    hidden: int = 0
    flaw: int = 0


def find(workspace: Workspace, search: Search) -> Found:
    index = search_index.of(workspace)
    try:
        return _find(index, search)
    except sqlite3.Error:
        try:
            index.rebuild(search.stores)
            return _find(index, search)
        except sqlite3.Error as error:
            raise KronicleError(
                f"cannot search: {error}. Use a Python whose SQLite has FTS5, with memory to spare.",
                code="io",
            ) from None


def index_problem(workspace: Workspace) -> str | None:
    """Writes nothing. An index that is missing or behind is no problem."""
    with closing(search_index.Index(workspace.data_dir, read_only=True)) as index:
        if not lexists(index.path):
            return None
        try:
            if index.attach() is not None and index.connection.execute("PRAGMA quick_check").fetchone() == (
                "ok",
            ):
                return None
        except sqlite3.Error:
            pass
        return f"{index.path} is damaged, or was changed by something else. The next recall builds it again."


def _find(index: search_index.Index, search: Search) -> Found:
    found = Found(flaw=max(mark.flaw for mark in index.update(search.stores).values()))
    stores = {search_index.name_of(store): store for store in search.stores}
    here, away = _projects(index.connection, stores, search.scope)
    for mode, condition, parameters in _attempts(search.query):
        where = f"{_MATCHING}{condition}{'' if search.include_ended else ' AND e.live'}"
        if away and not found.hidden:
            counted = (
                f"SELECT count(*) FROM (SELECT 1 {where} AND d.project IN ({away}) LIMIT {_MOST_COUNTED})"
            )
            found.hidden = index.connection.execute(counted, parameters).fetchone()[0]
        if search.skipped_doc_ids:
            where += " AND d.doc_id NOT IN (SELECT value FROM json_each(?))"
            parameters.append(json.dumps(list(search.skipped_doc_ids)))
        rows = index.connection.execute(
            f"SELECT d.store, e.block_id, rank {where} AND d.project IN ({here}) AND {_RANKED} "
            f"ORDER BY {'e.live DESC, ' if search.include_ended else ''}rank LIMIT {search.limit}",
            parameters,
        ).fetchall()
        if rows:
            found.mode, found.matches = mode, [Match(stores[name], *rest) for name, *rest in rows]
            break
    return found


def _attempts(query: Query) -> Iterator[tuple[Mode, str, list[str]]]:
    """Each with a further SQL condition, and the parameters of the match and of that condition."""
    phrases = [phrase(term) for term in query.terms]
    if phrases:
        yield "all_terms", "", [" ".join(phrases)]
    if len(phrases) > 1:
        having = "FROM words WHERE words MATCH ?"
        each = " UNION ALL ".join(
            f"SELECT rowid AS id, {weight} AS w {having}" for weight in query.weights.values()
        )
        condition = f"+e.id IN (SELECT id FROM ({each}) GROUP BY id HAVING sum(w) >= {query.needed})"
        telling = [" OR ".join(map(phrase, query.telling))] if query.telling else []
        if telling:
            condition = f"NOT d.is_fact AND +e.id IN (SELECT rowid {having}) OR {condition}"
        yield "any_term", f" AND ({condition})", [" OR ".join(phrases), *telling, *phrases]


def _projects(index: sqlite3.Connection, stores: dict[str, Store], scope: Scope) -> tuple[str, str]:
    """The numbers of the projects that apply, and of the others, as SQL lists."""
    here: list[str] = []
    away: list[str] = []
    for number, store, git_dir, origin in index.execute("SELECT * FROM projects"):
        if store in stores:
            is_own = any(project.is_same(git_dir, origin) for project in scope.projects)
            (here if is_own or not (git_dir or origin) or not scope.projects else away).append(str(number))
    return ", ".join(here), ", ".join(away)
