"""One purge, in each of a workspace's stores and in its data folder."""

from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from kronicle_shims.ledger.integrity.progress import Progress, silent
from kronicle_shims.ledger.purge import folder
from kronicle_shims.ledger.purge.cleaner import Cleaner, Fields
from kronicle_shims.ledger.purge.folder import Traces
from kronicle_shims.ledger.purge.old_versions import OldVersions
from kronicle_shims.ledger.purge.rewrite import Hashes, Rewrite
from kronicle_shims.purge import targets, verdicts
from kronicle_shims.store import after_purge
from kronicle_shims.store.workspace import Workspace


@dataclass
class InStore:
    """`chain_seq` is that of the event that records the purge. There is none in a dry run."""

    store: str
    shared: bool
    purged_seqs: list[int]
    documents: list[str]
    reads: int
    bytes_freed: int
    chain_seq: int | None = None


@dataclass
class Purged:
    """`files` were written over or deleted. `held_by` are files and outputs that would bring the text back."""

    stores: list[InStore] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    held_by: list[str] = field(default_factory=list)


class Purge:
    """With no `operator`, it is a dry run."""

    def __init__(self, workspace: Workspace, cleaner: Cleaner, operator: str, reason: str) -> None:
        self.workspace, self.cleaner, self.operator, self.reason = workspace, cleaner, operator, reason
        self.hashes = Hashes()
        self.result = Purged()

    def commit(self, progress: Progress = silent) -> None:
        """The shared store commits first. The local commit also notes what `clean_up` has to do."""
        workspace, stores = self.workspace, self.workspace.stores
        with ExitStack() as stack:
            for store in stores:
                stack.enter_context(store.writing() if self.operator else store.reading())
            self.cleaner.look_at(stores)
            rewrites = [
                stack.enter_context(closing(Rewrite(store, self.cleaner, self.hashes)))
                for store in reversed(stores)  # A local note may cite a shared block.
            ]
            for rewrite in rewrites:
                rewrite.survey(progress)
            traces = Traces(self.cleaner.text, self.hashes.gone)
            plan = folder.plan(workspace.data_dir, traces)
            self.result.files = [*plan.copies, *(patch.name for patch in plan.patches)]
            holding = targets.origins_holding(workspace, self.cleaner)
            self.result.held_by = sorted({self.cleaner.value(name, "reason") for name in holding})
            touched = {doc_id for rewrite in rewrites for doc_id in rewrite.slugs}
            before = [(store, verdicts.take(workspace, store, touched)) for store in stores]
            for rewrite in rewrites:
                # A purge that finds the text only in files is chained too.
                is_last_chance = not rewrite.store.shared and not self.result.stores and bool(plan.patches)
                self._in_store(rewrite, traces, is_last_chance)
            if self.operator:
                for store, taken in before:
                    verdicts.restore(workspace, store, touched, taken)
                after_purge.note(workspace.local, plan)

    def clean_up(self) -> None:
        """Raises KronicleError. It looks again, for what was logged while the purge ran."""
        self.workspace.local.finish_purge()
        data_dir = self.workspace.data_dir
        late = folder.plan(data_dir, Traces(self.cleaner.text, self.hashes.gone))
        after_purge.carry_out(data_dir, late._replace(copies=[]))

    def _in_store(self, rewrite: Rewrite, traces: Traces, is_last_chance: bool) -> None:
        store = rewrite.store
        decided = folder.shared_decisions(store, traces)
        if not (rewrite.changes_anything or decided or is_last_chance):
            return
        slugs = sorted(self.cleaner.value(slug, "reason") for slug in rewrite.slugs.values())
        done = InStore(
            store.name, store.shared, rewrite.seqs, slugs, len(rewrite.reads), max(0, rewrite.freed)
        )
        self.result.stores.append(done)
        if self.operator:
            folder.clean_shared_decisions(store, traces, decided)
            done.chain_seq = rewrite.apply(self.operator, self._said())

    def _said(self) -> Fields:
        cleaner = self.cleaner
        said = {"kind": cleaner.kind, "reason": cleaner.value(self.reason, "reason")}
        return {**said, "before": cleaner.before} if isinstance(cleaner, OldVersions) else said
