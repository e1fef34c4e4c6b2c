"""Signed Merkle roots over a range of the chain."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from kronicle_shims import times
from kronicle_shims.errors import Refused
from kronicle_shims.hashing import new_uuid
from kronicle_shims.ledger import events
from kronicle_shims.ledger.integrity import keys, verify_links
from kronicle_shims.ledger.integrity.merkle import Range, Roots
from kronicle_shims.ledger.integrity.progress import Progress, silent
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

VALID, OUTSIDE, SIGNATURE_INVALID = "valid", "range_outside_verified", "signature_invalid"


@dataclass
class Checkpoint:
    checkpoint_id: str
    from_seq: int
    to_seq: int
    leaf_count: int
    root: str
    key_id: str
    signature: str
    created_at: str

    @property
    def range(self) -> Range:
        return self.from_seq, self.to_seq

    @property
    def statement(self) -> dict[str, object]:
        """What is signed."""
        return {
            "v": 1,
            **{name: getattr(self, name) for name in ("from_seq", "to_seq", "leaf_count", "root")},
        }

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Judgement:
    checkpoint_id: str
    from_seq: int
    to_seq: int
    ok: bool
    reason: str

    def __str__(self) -> str:
        return f"checkpoint {self.checkpoint_id} of seq {self.from_seq} to {self.to_seq}: {self.reason}"


def create(
    workspace: Workspace, from_seq: int = 1, to_seq: int | None = None, progress: Progress = silent
) -> Checkpoint:
    """Only events that verify are signed."""
    store = workspace.library
    with store.reading():
        verify_links.check_range(store, from_seq, to_seq)
        last = to_seq or events.head(store).seq
        if not last:
            raise Refused("the ledger is empty, so there is nothing to sign. Track or put a document first.")
        root = roots_of(store, [(from_seq, last)], from_seq, last, progress)[from_seq, last]
    signer = keys.signer(workspace.data_dir)
    made = Checkpoint(
        new_uuid(), from_seq, last, last - from_seq + 1, root, signer.key_id, "", times.iso(times.now())
    )
    made.signature = signer.sign(made.statement)
    with store.writing():
        keys.remember(store, signer.public_key_pem)
        save(store, made)
    return made


def roots_of(
    store: Store, ranges: Iterable[Range], from_seq: int, to_seq: int | None, progress: Progress
) -> dict[Range, str]:
    roots = Roots(ranges)
    for event, _ in verify_links.walk(store, from_seq, to_seq, progress):
        roots.add(event)
    return roots.found


def save(store: Store, checkpoint: Checkpoint) -> None:
    row = (checkpoint.checkpoint_id, checkpoint.to_seq, json.dumps(checkpoint.as_json()))
    store.upsert("checkpoints", ("checkpoint_id", "to_seq", "record"), row)


def load(store: Store) -> list[Checkpoint]:
    """Oldest first. A record that cannot be read comes back with no signature."""
    found = []
    for checkpoint_id, record in store.query("SELECT checkpoint_id, record FROM checkpoints"):
        try:
            checkpoint = from_json(json.loads(record))
            checkpoint.checkpoint_id = str(checkpoint_id)
        except (ValueError, TypeError):
            checkpoint = Checkpoint(str(checkpoint_id), 0, 0, 0, "", "", "", "")
        found.append(checkpoint)
    return sorted(found, key=lambda checkpoint: checkpoint.created_at)


def from_json(value: object) -> Checkpoint:
    """Raises ValueError. Fields that a later release added are ignored."""
    if not isinstance(value, dict) or any(type(value.get(f.name)) is not f.type for f in fields(Checkpoint)):
        raise ValueError("not a checkpoint")
    return Checkpoint(*(value[f.name] for f in fields(Checkpoint)))


def judge(store: Store, checkpoint: Checkpoint, roots: Mapping[Range, str]) -> Judgement:
    key = keys.remembered(store, checkpoint.key_id)
    if checkpoint.signature and not key:
        reason = "unknown_key"
    elif not key or not keys.is_signed(key, checkpoint.statement, checkpoint.signature):
        reason = SIGNATURE_INVALID
    elif checkpoint.range not in roots:
        reason = OUTSIDE
    else:
        reason = VALID if roots[checkpoint.range] == checkpoint.root else "root_mismatch"
    return Judgement(checkpoint.checkpoint_id, *checkpoint.range, reason == VALID, reason)
