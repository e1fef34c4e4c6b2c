"""Everything that can be checked from a store alone. Nothing here writes to it."""

from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from kronicle_shims.errors import StoreDamaged
from kronicle_shims.ledger.integrity import checkpoints, verify_links, verify_reads
from kronicle_shims.ledger.integrity.checkpoints import Checkpoint, Judgement
from kronicle_shims.ledger.integrity.differences import WrongRows
from kronicle_shims.ledger.integrity.merkle import Roots
from kronicle_shims.ledger.integrity.progress import Progress, silent
from kronicle_shims.ledger.integrity.verify_links import ChainBroken, Mismatch
from kronicle_shims.ledger.integrity.verify_tables import Replay
from kronicle_shims.ledger.purge import record
from kronicle_shims.store import after_purge
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace


@dataclass
class Verification:
    """`replay` and `reads` are there once every event has been checked. `local` is there beside a shared store."""

    store: str
    from_seq: int
    to_seq: int
    head: dict[str, object]
    events_checked: int = 0
    first_mismatch: Mismatch | None = None
    checkpoints: list[Judgement] = field(default_factory=list)
    replay: Replay | None = None
    reads: WrongRows | None = None
    file_problems: list[str] = field(default_factory=list)
    local: "Verification | None" = None
    purged_seqs: list[int] = field(default_factory=list)
    is_purge_unfinished: bool = False

    @property
    def ok(self) -> bool:
        return not self.problems() and (self.local is None or self.local.ok)

    @property
    def failed_checkpoints(self) -> list[Judgement]:
        """One that reaches past the end of the whole chain shows that the chain was once longer."""
        passable = (checkpoints.VALID,) if self.replay else (checkpoints.VALID, checkpoints.OUTSIDE)
        return [judged for judged in self.checkpoints if judged.reason not in passable]

    def problems(self) -> list[str]:
        """Of this store alone, the gravest first."""
        found = [str(self.first_mismatch)] if self.first_mismatch else []
        found += [*self.file_problems, *map(str, self.failed_checkpoints)]
        found += self.replay.differences.lines() if self.replay else []
        return found + (self.reads.lines() if self.reads else [])

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            **{name: getattr(self, name) for name in ("from_seq", "to_seq", "events_checked", "head")},
            "first_mismatch": self.first_mismatch and self.first_mismatch.as_json(),
            "checkpoints": [self._judged(judged) for judged in self.checkpoints],
            "projection": self.replay and self.replay.as_json(),
            "reads": self.reads and self.reads.as_json(),
            "problems": self.problems(),
            **({"local": self.local.as_json()} if self.local else {}),
            **({"purged_seqs": self.purged_seqs} if self.purged_seqs else {}),
            **({"purge_unfinished": True} if self.is_purge_unfinished else {}),
        }

    def _judged(self, judged: Judgement) -> dict[str, Any]:
        not_proved = record.not_proved([s for s in self.purged_seqs if judged.from_seq <= s <= judged.to_seq])
        return {**asdict(judged), **({"not_proved": not_proved} if not_proved else {})}


def verify_chain(
    workspace: Workspace, from_seq: int = 1, to_seq: int | None = None, progress: Progress = silent
) -> Verification:
    """The range is of the shared ledger if there is one; the local one is then checked whole."""
    result = verify_store(workspace.library, from_seq, to_seq, progress)
    if workspace.store_url:
        result.local = verify_store(workspace.local, progress=progress)
    return result


def verify_store(
    store: Store, from_seq: int = 1, to_seq: int | None = None, progress: Progress = silent
) -> Verification:
    with store.reading(), closing(Replay()) as replay:
        verify_links.check_range(store, from_seq, to_seq)
        result = examine(store, replay, from_seq, to_seq, progress)
        if result.replay:
            result.reads = verify_reads.check(store)
            result.file_problems += file_problems(store)
        with suppress(StoreDamaged):
            result.is_purge_unfinished = after_purge.is_due(store)
    return result


def examine(
    store: Store, replay: Replay, from_seq: int = 1, to_seq: int | None = None, progress: Progress = silent
) -> Verification:
    """The chain, and what follows from it. Use it inside a transaction."""
    last = verify_links.last_seq(store)
    result = Verification(store.name, from_seq, to_seq or last, _recorded_head(store))
    is_whole = from_seq == 1 and to_seq in (None, last)
    signed = _load_checkpoints(store, result)
    roots = Roots(checkpoint.range for checkpoint in signed)
    try:
        for event, row in verify_links.walk(store, from_seq, to_seq, progress):
            result.events_checked += 1
            roots.add(event)
            if event.is_purged:
                result.purged_seqs.append(event.seq)
            if is_whole:
                replay.add(event, row)
            elif event.seq == last:
                result.first_mismatch = verify_links.tail_mismatch(store, event)
    except ChainBroken as broken:
        result.first_mismatch = broken.mismatch
    else:
        if is_whole:
            result.first_mismatch = verify_links.head_mismatch(store, replay.head)
            replay.compare(store)
            result.replay = replay
    result.checkpoints = [checkpoints.judge(store, checkpoint, roots.found) for checkpoint in signed]
    return result


def file_problems(store: Store, *, quick: bool = False) -> list[str]:
    """What SQLite itself finds: an index can be wrong while every row is right."""
    if store.shared:
        return []
    try:
        verdict = str(store.query("PRAGMA quick_check(1)" if quick else "PRAGMA integrity_check(1)")[0][0])
    except StoreDamaged:
        verdict = "it cannot be read through"
    return [] if verdict == "ok" else [f"the database file is damaged: {' '.join(verdict.split())}"]


def rollback_problem(store: Store) -> str:
    return f"the newest writes are gone, after seq {verify_links.last_seq(store)}"


def _recorded_head(store: Store) -> dict[str, object]:
    seq, recorded, *_ = next(iter(verify_links.head_rows(store)), (0, ""))
    return {"seq": seq if isinstance(seq, int) else 0, "hash": str(recorded)}


def _load_checkpoints(store: Store, result: Verification) -> list[Checkpoint]:
    try:
        return checkpoints.load(store)
    except StoreDamaged:
        result.file_problems.append("the database cannot read the checkpoints")
        return []
