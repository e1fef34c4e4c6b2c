"""How near blocks are to a query in meaning, and making the vectors that this takes. It needs the `semantic` extra."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from kronicle_shims.errors import KronicleError, StoreDamaged
from kronicle_shims.ledger import events
from kronicle_shims.memory.recall import search, search_index, vectors
from kronicle_shims.memory.recall.embedding import Model, Vector
from kronicle_shims.memory.recall.fusion import FLOOR, Nearness
from kronicle_shims.memory.recall.search import Candidate, Search
from kronicle_shims.memory.recall.search_index import Mark
from kronicle_shims.memory.recall.vectors import Unfit, Vectors
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

_RECALL_SECONDS = 10  # How long one recall may spend on new text.
_BATCH = 256
T = TypeVar("T")


def measure(
    workspace: Workspace, model: Model, wanted: Search, known: Sequence[Candidate], more: int
) -> Nearness:
    """Of the `known` matches, and of about `more` blocks that are the nearest."""
    query = model.embed(wanted.text)

    def work(kept: Vectors) -> Nearness:
        seconds = 0 if workspace.read_only else _RECALL_SECONDS
        unmade = _catch_up(workspace, kept, model, wanted.stores, seconds, lambda done, total: None)
        result = Nearness(kept.cosines(query, [match.text for match in known]), [], unmade)
        for cosines in kept.nearest(query) if more else ():
            near = sorted(
                (text for text in cosines if cosines[text] >= FLOOR), key=cosines.__getitem__, reverse=True
            )
            result.cosines |= cosines
            result.neighbours = search.with_texts(workspace, wanted, near, more)
            if len(result.neighbours) >= more or len(near) < len(cosines):
                break
        return result

    return _with_vectors(workspace, model, work)


def make_vectors(workspace: Workspace, model: Model, progress: Callable[[int, int], None]) -> None:
    """However long it takes. What was made before an interruption is kept."""
    stores = workspace.stores
    _with_vectors(
        workspace, model, lambda kept: _catch_up(workspace, kept, model, stores, float("inf"), progress)
    )


def _with_vectors(workspace: Workspace, model: Model, work: Callable[[Vectors], T]) -> T:
    def attempt() -> T:
        with vectors.opened(workspace.data_dir, model.name, read_only=workspace.read_only) as kept:
            return work(kept)

    try:
        with suppress(Unfit):
            return attempt()
        return attempt()
    except (Unfit, sqlite3.Error, OSError) as error:
        raise KronicleError(f"cannot use the vectors in {workspace.data_dir}: {error}.", code="io") from None


def _catch_up(
    workspace: Workspace,
    kept: Vectors,
    model: Model,
    stores: Sequence[Store],
    seconds: float,
    progress: Callable[[int, int], None],
) -> int:
    """Newest first. Returns how many texts there was no time for."""
    deadline, unmade = time.monotonic() + seconds, 0
    indexed, before = search_index.of(workspace).update(stores), search_index.marks_in(kept.connection)
    for store in stores:
        name = search_index.name_of(store)
        kept.expect_purge(name, store.last_purge())
        mark = before.get(name, Mark())
        if mark == indexed[name]:
            continue
        is_sound = search_index.follows_from(store, mark, events.head(store))
        new = search.texts_after(workspace, store, mark.seq if is_sound else 0)
        missing = kept.missing(new)
        left, made = sorted(missing, key=new.__getitem__), dict[int, Vector]()
        while left and time.monotonic() < deadline:
            text = left.pop()
            with suppress(StoreDamaged):  # Its block is withheld anyway.
                made[text] = model.embed(events.get(store, new[text]).payload["content"])
            if len(made) == _BATCH:
                kept.add(made)
                made.clear()
            progress(len(missing) - len(left), len(missing))
        if made:
            kept.add(made)
        if not (left or workspace.read_only):
            kept.mark(name, indexed[name])
        unmade += len(left)
    return unmade
