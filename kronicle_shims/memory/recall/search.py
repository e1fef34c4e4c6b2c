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
from kronicle_shims.memory.recall.words import Query, any_of, phrase
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

Mode = Literal["all_terms", "any_term", "none"]
_MOST_COUNTED = 1000
# CROSS JOIN keeps the table before it as the outer loop.
_IN_DOCUMENTS = "CROSS JOIN documents d ON d.id = e.document"
_MATCHING = f"FROM words CROSS JOIN entries e ON e.id = words.rowid {_IN_DOCUMENTS} WHERE words MATCH :words"
_GROUPED = "FROM documents d CROSS JOIN entries e ON e.document = d.id WHERE d.about = :about"
_WITH_TEXTS = f"FROM json_each(:texts) t CROSS JOIN entries e ON e.text = t.value {_IN_DOCUMENTS} WHERE 1"
# FTS5 sorts by `rank` itself, so that only the best matches are joined.
_RANKED = "rank MATCH 'bm25(1.0, 0.3)'"


@dataclass
class Search:
    """`about` is a group of facts, and nothing else is then searched."""

    stores: Sequence[Store]
    text: str
    query: Query
    scope: Scope
    top_k: int
    include_ended: bool
    skipped_doc_ids: Sequence[str]
    about: str | None

    @property
    def limit(self) -> int:
        return 2 * self.top_k


@dataclass
class Candidate:
    """`score` is BM25's: lower is better, and 0 is for no word in common. A later `entry` is a newer block."""

    store: Store
    block_id: str
    entry: int
    text: int
    is_live: bool
    score: float


@dataclass
class Found:
    """Only if the `matches` are too few are there `weaker` ones, and the rest of the group that was asked for.

    `hidden` counts matches in other projects, and `flaw` is an event that could not be indexed, or 0.
    """

    mode: Mode = "none"
    matches: list[Candidate] = field(default_factory=list)
    weaker: list[Candidate] = field(default_factory=list)
    grouped: list[Candidate] = field(default_factory=list)
    hidden: int = 0
    flaw: int = 0


class _Asker:
    """Keeps every question to the blocks that a search covers."""

    def __init__(self, index: sqlite3.Connection, search: Search) -> None:
        self.index, self.search = index, search
        self.stores = {search_index.name_of(store): store for store in search.stores}
        self.here, self.away = _projects(index, self.stores, search.scope)
        self.given = {"about": search.about, "skipped": json.dumps(list(search.skipped_doc_ids))}
        self.narrowed = "" if search.include_ended else " AND e.live"
        if search.about:
            self.narrowed += " AND d.about = :about"

    def best(self, source: str, score: str, order: str, limit: int, **given: str) -> list[Candidate]:
        where = f"{source}{self.narrowed} AND d.project IN ({self.here})"
        if self.search.skipped_doc_ids:
            where += " AND d.doc_id NOT IN (SELECT value FROM json_each(:skipped))"
        rows = self.index.execute(
            f"SELECT d.store, e.block_id, e.id, e.text, e.live, {score} {where} "
            f"ORDER BY {'e.live DESC, ' if self.search.include_ended else ''}{order} LIMIT {limit}",
            self.given | given,
        )
        return [Candidate(self.stores[name], *rest) for name, *rest in rows]

    def by_words(self, condition: str, **given: str) -> list[Candidate]:
        return self.best(f"{_MATCHING}{condition} AND {_RANKED}", "rank", "rank", self.search.limit, **given)

    def elsewhere(self, source: str, **given: str) -> int:
        where = f"{source}{self.narrowed} AND d.project IN ({self.away})"
        counted = f"SELECT count(*) FROM (SELECT 1 {where} LIMIT {_MOST_COUNTED})"
        return int(self.index.execute(counted, self.given | given).fetchone()[0]) if self.away else 0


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


def with_texts(workspace: Workspace, search: Search, texts: Sequence[int], limit: int) -> list[Candidate]:
    """The blocks that have these texts, in their order. Call it after `find`."""
    asker = _Asker(search_index.of(workspace).connection, search)
    return asker.best(_WITH_TEXTS, "0.0", "t.key", limit, texts=json.dumps(texts))


def texts_after(workspace: Workspace, store: Store, seq: int) -> dict[int, int]:
    """The texts of the live blocks that were indexed after that event, each with an event that holds it."""
    newer = f"SELECT e.text, e.seq FROM entries e {_IN_DOCUMENTS} WHERE e.seq > ? AND e.live AND d.store = ?"
    return dict(search_index.of(workspace).connection.execute(newer, (seq, search_index.name_of(store))))


def _find(index: search_index.Index, search: Search) -> Found:
    found = Found(flaw=max(mark.flaw for mark in index.update(search.stores).values()))
    asker = _Asker(index.connection, search)
    if search.about and not search.query.terms:
        found.matches, found.hidden = (
            asker.best(_GROUPED, "0.0", "e.id DESC", search.limit),
            asker.elsewhere(_GROUPED),
        )
        found.mode = "all_terms" if found.matches else "none"
        return found
    for mode, condition, given in _attempts(search.query):
        found.hidden = found.hidden or asker.elsewhere(_MATCHING + condition, **given)
        if matches := asker.by_words(condition, **given):
            found.mode, found.matches = mode, matches
            break
    if len(found.matches) < search.top_k:
        if search.query.terms:
            found.weaker = _without(asker.by_words("", words=any_of(search.text)), found.matches)
        if search.about:
            group = asker.best(_GROUPED, "0.0", "e.id DESC", _MOST_COUNTED)
            found.grouped = _without(group, [*found.matches, *found.weaker])
    return found


def _without(matches: list[Candidate], others: list[Candidate]) -> list[Candidate]:
    taken = {match.entry for match in others}
    return [match for match in matches if match.entry not in taken]


def _attempts(query: Query) -> Iterator[tuple[Mode, str, dict[str, str]]]:
    """Each with a further SQL condition, and the parameters of the match and of that condition."""
    phrases = {f"term{number}": phrase(term) for number, term in enumerate(query.terms)}
    if phrases:
        yield "all_terms", "", {"words": " ".join(phrases.values())}
    if len(phrases) > 1:
        having = "FROM words WHERE words MATCH"
        each = " UNION ALL ".join(
            f"SELECT rowid AS id, {weight} AS w {having} :{name}"
            for name, weight in zip(phrases, query.weights.values(), strict=True)
        )
        condition = f"+e.id IN (SELECT id FROM ({each}) GROUP BY id HAVING sum(w) >= {query.needed})"
        if query.telling:
            condition = f"NOT d.is_fact AND +e.id IN (SELECT rowid {having} :telling) OR {condition}"
        either = {"words": " OR ".join(phrases.values()), "telling": " OR ".join(map(phrase, query.telling))}
        yield "any_term", f" AND ({condition})", phrases | either


def _projects(index: sqlite3.Connection, stores: dict[str, Store], scope: Scope) -> tuple[str, str]:
    """The numbers of the projects that apply, and of the others, as SQL lists."""
    here: list[str] = []
    away: list[str] = []
    for number, store, git_dir, origin in index.execute("SELECT * FROM projects"):
        if store in stores:
            is_own = any(project.is_same(git_dir, origin) for project in scope.projects)
            (here if is_own or not (git_dir or origin) or not scope.projects else away).append(str(number))
    return ", ".join(here), ", ".join(away)
