"""One snapshot of each store that answers, and the log of decisions beside them."""

import contextlib
import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field

from kronicle_shims.errors import StoreBusy
from kronicle_shims.gate.refusal import shown_path
from kronicle_shims.ledger import decisions, documents, history
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.documents import Document
from kronicle_shims.memory.session import Session
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace


@dataclass
class Snapshot:
    workspace: Workspace
    cwd: str
    stores: list[Store]
    notices: list[str] = field(default_factory=list)

    def store(self, shared: bool) -> Store | None:
        return next((store for store in self.stores if store.shared == shared), None)

    def label(self, document: Document) -> str:
        return shown_path(document.path, self.cwd) if document.path else document.slug

    def label_of_slug(self, store: Store | None, slug: str) -> str:
        document = documents.by_slug(store, slug) if store else None
        return self.label(document) if document else slug

    def place(self, folder: str) -> str:
        """The store has every project in it. Nothing is said of the folder that one looks from."""
        return f"in {shown_path(folder, self.cwd)}" if folder not in ("", self.cwd) else ""

    def decisions(self) -> Iterator[Decision]:
        """Newest first. Of one made here, the fleet's copy is left out: it says less."""
        own = decisions.newest_first(self.workspace.data_dir)
        if not self.store(shared=True):
            return own
        made_here = {decision.id: decision for decision in own}
        fleet = (decision for decision in self._shared_decisions() if decision.id not in made_here)
        return heapq.merge(made_here.values(), fleet, key=lambda item: item.at, reverse=True)

    def _shared_decisions(self) -> Iterator[Decision]:
        shared = self.store(shared=True)
        for record in history.shared_decisions(shared) if shared else ():
            yield FleetDecision(**record)


class FleetDecision(Decision):
    """Made on another machine, whose tracked files it does not name."""


@contextlib.contextmanager
def take_snapshot(session: Session) -> Iterator[Snapshot]:
    """An outage of the shared store is just when one looks back, so it is only a notice."""
    workspace = session.workspace
    snapshot = Snapshot(workspace, session.cwd, [workspace.local])
    try:
        snapshot.stores = workspace.stores
    except StoreBusy as error:
        snapshot.notices.append(f"the shared store is left out: {error}")
    with contextlib.ExitStack() as stack:
        for store in snapshot.stores:
            stack.enter_context(store.reading())
        yield snapshot
