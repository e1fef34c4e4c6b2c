"""`rebuild`: derive again whatever can be proved, and go on without the rest only if an operator says so."""

import os
from contextlib import closing, suppress
from dataclasses import dataclass, field

from kronicle_shims.errors import Refused, StoreDamaged
from kronicle_shims.front.locations import REDACTION_KEY
from kronicle_shims.ledger import chain
from kronicle_shims.ledger.events import Head
from kronicle_shims.ledger.integrity import (
    checkpoints,
    keys,
    repair_file,
    repair_reads,
    verify_links,
    verify_reads,
    verify_store,
)
from kronicle_shims.ledger.integrity.progress import Progress, silent
from kronicle_shims.ledger.integrity.verify_store import Verification
from kronicle_shims.ledger.integrity.verify_tables import Replay
from kronicle_shims.store import creation
from kronicle_shims.store.base import Store
from kronicle_shims.store.sqlite import SqliteStore
from kronicle_shims.store.workspace import Workspace, redaction_key

LOSS_ACCEPTED = "ledger.loss_accepted"
_SEQS = (("documents", "seq"), ("blocks", "seq"), ("blocks", "ended_seq"), ("read_log", "seq"))


@dataclass
class Rebuilt:
    store: str
    events: int = 0
    mended: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)


@dataclass
class Repair:
    """`operator` is who accepts a loss, or "" if nobody does."""

    data_dir: str
    operator: str = ""
    progress: Progress = silent

    def local(self) -> Rebuilt:
        lost = [] if redaction_key(self.data_dir) else [f"{REDACTION_KEY} is missing or unreadable"]
        with suppress(StoreDamaged):
            return self._folder(self.data_dir, Rebuilt(self.data_dir, lost=[*lost]))
        with repair_file.copy(self.data_dir) as (folder, unreadable):
            try:
                return self._folder(
                    folder, Rebuilt(self.data_dir, 0, ["the database file"], lost + unreadable)
                )
            except verify_links.ChainBroken as broken:
                raise _beyond_repair(self.data_dir, broken, repair_file.NO_WAY_BACK) from None

    def shared(self, store_url: str) -> Rebuilt:
        with Workspace(self.data_dir, store_url) as workspace:
            store = workspace.library
            try:
                return self._store(store, Rebuilt(store.name))
            except verify_links.ChainBroken as broken:
                fix = "Restore the database from a dump, or import an export into an empty one."
                raise _beyond_repair(store.name, broken, fix) from None

    def _folder(self, folder: str, result: Rebuilt) -> Rebuilt:
        with closing(SqliteStore(folder, trust_rollback=True)) as store:
            if problems := verify_store.file_problems(store):
                raise store.damaged(problems[0])
            if store.is_rolled_back():
                result.lost.append(verify_store.rollback_problem(store))
            return self._store(store, result)

    def _store(self, store: Store, result: Rebuilt) -> Rebuilt:
        with store.writing(), closing(Replay()) as replay:
            result.mended += self._remember_own_key(store)
            found = verify_store.examine(store, replay, progress=self.progress)
            if found.first_mismatch and not found.replay:
                raise verify_links.ChainBroken(store, found.first_mismatch)
            _sort_problems(store, found, replay, result)
            replay.install(store)
            store.execute("DELETE FROM head")
            store.execute("INSERT INTO head VALUES (?, ?, ?, ?)", replay.head.row())
            doubtful = repair_reads.mend(store)
            result.events = replay.head.seq
            result.lost += [f"some reads of {actor_id} cannot be proved" for actor_id in doubtful]
            if result.lost:
                self._accept(store, found, result)
                for actor_id, reads in doubtful.items():
                    repair_reads.demand_rereading(store, str(actor_id), reads, self._key())
            verify_reads.require_whole(store)
        return result

    def _remember_own_key(self, store: Store) -> list[str]:
        """The checkpoints that it signed are no loss while the key itself is here."""
        with suppress(Refused):  # Damage to the key or the tables is reported in its own place.
            own = keys.existing_signer(self.data_dir)
            signers = {checkpoint.key_id for checkpoint in checkpoints.load(store)}
            if own and own.key_id in signers and not keys.remembered(store, own.key_id):
                keys.remember(store, own.public_key_pem)
                return [f"the public key {own.key_id}"]
        return []

    def _accept(self, store: Store, found: Verification, result: Rebuilt) -> None:
        if not self.operator:
            raise Refused(
                f"cannot rebuild the store at {result.store}: {'; '.join(result.lost[:3])}. Nothing was changed. "
                "Restore it from a backup, or go on without what is lost: `kronicle rebuild --accept-loss`.",
                code="store_damaged",
                lost=result.lost,
            )
        failed = [(judged.checkpoint_id,) for judged in found.failed_checkpoints]
        store.execute_many("DELETE FROM checkpoints WHERE checkpoint_id = ?", failed)
        chain.append(store, self.operator, [(LOSS_ACCEPTED, {"lost": result.lost})])
        self._key()

    def _key(self) -> bytes:
        """Makes a new one if need be. What is left of the old one is set aside."""
        path = os.path.join(self.data_dir, REDACTION_KEY)
        if not redaction_key(self.data_dir):
            with suppress(FileNotFoundError):
                os.replace(path, path + ".damaged")
            creation.make_redaction_key(self.data_dir)
        return redaction_key(self.data_dir)


def _sort_problems(store: Store, found: Verification, replay: Replay, result: Rebuilt) -> None:
    if found.file_problems:
        raise store.damaged(found.file_problems[0])
    if found.first_mismatch:
        (result.mended if _is_whole(store, replay.head) else result.lost).append(str(found.first_mismatch))
    result.lost += map(str, found.failed_checkpoints)
    result.mended += replay.differences.lines() + verify_reads.check(store).lines()


def _is_whole(store: Store, end: Head) -> bool:
    """Whether the head, though altered, shows that the chain ends here: by its seal, or by all the rest."""
    *values, sealed = end.row()
    vouches = any(row[-1] == sealed or list(row[:-1]) == values for row in verify_links.head_rows(store))
    later = (f"SELECT 1 FROM {table} WHERE {column} > ? LIMIT 1" for table, column in _SEQS)
    return vouches and not any(store.one(sql, (end.seq,)) for sql in later)


def _beyond_repair(name: str, broken: verify_links.ChainBroken, fix: str) -> Refused:
    message = f"cannot rebuild the store at {name}: {broken.mismatch}. Nothing was changed. {fix}"
    return Refused(message, code=broken.code, **broken.details)
