"""Checkpoints that were put off the machine, and whether the ledger still agrees with them."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.hashing import sha256
from kronicle_shims.ledger.canonical import canonical
from kronicle_shims.ledger.integrity import anchor_remote, checkpoints, keys, verify_links
from kronicle_shims.ledger.integrity.anchor_remote import Mirror, Unreachable
from kronicle_shims.ledger.integrity.checkpoints import Checkpoint
from kronicle_shims.ledger.integrity.merkle import Range
from kronicle_shims.ledger.integrity.progress import Progress, silent
from kronicle_shims.ledger.integrity.verify_links import ChainBroken
from kronicle_shims.ledger.purge import record
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

META_PREFIX = "anchor:"
MATCH, DIVERGED, BEYOND_HEAD, GAP, UNVERIFIED, NONE = (
    *("match", "diverged", "beyond_head"),
    *("gap", "unverified", "none"),
)
_PUSH_ATTEMPTS = 3


@dataclass
class Anchor:
    """`chain_id` is the hash of the first event. `remote` and `received_at` stay in the store."""

    checkpoint: Checkpoint
    public_key_pem: str
    chain_id: str
    ledger: str  # "local" or "shared": one key can sign one of each.
    remote: str = ""
    received_at: str = ""

    @property
    def anchor_id(self) -> str:
        return sha256(canonical([self.checkpoint.statement, self.checkpoint.key_id]).encode())[:16]

    def published(self) -> dict[str, Any]:
        about = {"public_key_pem": self.public_key_pem, "chain_id": self.chain_id, "ledger": self.ledger}
        return {"v": 1, **self.checkpoint.as_json(), **about}

    def as_json(self) -> dict[str, Any]:
        return {**self.published(), "remote": self.remote, "received_at": self.received_at}


@dataclass
class Pushed:
    anchor: Anchor
    duplicate: bool
    conflicting_anchor_ids: list[str]

    @property
    def message(self) -> str:
        if self.conflicting_anchor_ids:
            return (
                f"anchored, but this history conflicts with earlier anchors at {self.anchor.remote}: "
                f"{', '.join(self.conflicting_anchor_ids[:5])}. See `kronicle verify --remote`."
            )
        return f"{'Already anchored' if self.duplicate else 'Anchored'} at {self.anchor.remote}."

    def as_json(self) -> dict[str, Any]:
        conflict = bool(self.conflicting_anchor_ids)
        return {
            "ok": not conflict,
            "anchor_id": self.anchor.anchor_id,
            "duplicate": self.duplicate,
            "conflict": conflict,
            "conflicting_anchor_ids": self.conflicting_anchor_ids,
            "received_at": self.anchor.received_at,
            "verify_url": self.anchor.remote,
            "public_status": None,
            "error": "conflict" if conflict else None,
            "message": self.message,
        }


@dataclass
class AnchorResult:
    """`remote` is "checked", "unreachable" or "not_checked"."""

    result: str
    detail: str
    remote: str = "not_checked"
    conflicting_anchor_ids: list[str] = field(default_factory=list)


@dataclass
class Status:
    chain_id: str | None
    key_id: str | None
    head_seq: int
    anchors: list[Anchor]  # Oldest first.
    outcome: AnchorResult

    def as_json(self) -> dict[str, Any]:
        conflict = self.outcome.remote == "checked" and bool(self.outcome.conflicting_anchor_ids)
        return {
            **{name: getattr(self, name) for name in ("chain_id", "key_id", "head_seq")},
            "anchor_url": self.anchors[-1].remote if self.anchors else None,
            "license_key_configured": False,
            "anchors": len(self.anchors),
            "last": self._last(self.anchors[-1]) if self.anchors else None,
            "verification": {**asdict(self.outcome), "countersignature": None, "remote_conflict": conflict},
        }

    def _last(self, anchor: Anchor) -> dict[str, Any]:
        checkpoint = anchor.checkpoint
        return {
            "anchor_id": anchor.anchor_id,
            "range": {"from_seq": checkpoint.from_seq, "to_seq": checkpoint.to_seq},
            "root": checkpoint.root,
            "received_at": anchor.received_at,
            "status": "anchored",
            "verify_url": anchor.remote,
            "events_since": max(0, self.head_seq - checkpoint.to_seq),
        }


def push(workspace: Workspace, checkpoint: Checkpoint, remote: str | None, cwd: str) -> Pushed:
    """With no `remote`, to the last one used. A conflict is pushed too: both histories are evidence."""
    store, url = workspace.library, locate(workspace.library, remote, cwd)
    anchor = Anchor(
        checkpoint, keys.remembered(store, checkpoint.key_id) or "", _chain_id(store), _kind(store)
    )
    with anchor_remote.mirror(url) as mirror:
        earlier = _publish(mirror, anchor)
    anchor.remote, anchor.received_at = anchor_remote.without_credentials(url), times.iso(times.now())
    with store.writing():
        remember(store, anchor)
    others = [other for other in _concerning(workspace, earlier) if other.anchor_id != anchor.anchor_id]
    duplicate = any(other.anchor_id == anchor.anchor_id for other in earlier)
    return Pushed(anchor, duplicate, _compare(store, others, silent).conflicting_anchor_ids)


def status(workspace: Workspace, remote: bool = False, progress: Progress = silent) -> Status:
    """Against the anchors that the store remembers, or with `remote`, those at the last remote used."""
    if remote and remembered(workspace.library):
        return verify(workspace, None, os.curdir, progress=progress)
    return _status(workspace, remembered(workspace.library), progress)


def verify(
    workspace: Workspace, remote: str | None, cwd: str, *, offline: bool = False, progress: Progress = silent
) -> Status:
    store = workspace.library
    if offline and remote is None:
        return status(workspace, progress=progress)
    url = locate(store, remote, cwd)
    shown = anchor_remote.without_credentials(url)
    pushed = [anchor for anchor in remembered(store) if anchor.remote == shown]
    if offline:
        return _status(workspace, pushed, progress)
    try:
        with anchor_remote.mirror(url) as mirror:
            fetched = _concerning(workspace, _fetch(mirror))
    except Unreachable as error:
        result = _status(workspace, pushed, progress)
        if result.outcome.result in (MATCH, NONE):
            result.outcome = AnchorResult(UNVERIFIED, str(error))
        result.outcome.remote = "unreachable"
        return result
    for anchor in fetched:
        anchor.remote, anchor.received_at = shown, anchor.checkpoint.created_at
    result = _status(workspace, fetched, progress)
    lost = {anchor.anchor_id for anchor in pushed} - {anchor.anchor_id for anchor in fetched}
    if lost and result.outcome.result in (MATCH, NONE):
        result.outcome = AnchorResult(
            GAP, f"anchor {min(lost)} was pushed to {shown}, and is no longer there."
        )
    result.outcome.remote = "checked"
    return result


def locate(store: Store, remote: str | None, cwd: str) -> str:
    if remote is not None:
        return anchor_remote.locate(remote, cwd)
    if known := remembered(store):
        return known[-1].remote
    raise KronicleError(
        "no anchor has been pushed yet, so no remote is known. Run `kronicle checkpoint --push REMOTE`.",
        code="no_remote",
    )


def remembered(store: Store) -> list[Anchor]:
    """Oldest first."""
    rows = store.query("SELECT value FROM meta WHERE name LIKE ?", (META_PREFIX + "%",))
    return sorted(filter(None, (parse(row[0]) for row in rows)), key=lambda anchor: anchor.received_at)


def remember(store: Store, anchor: Anchor) -> None:
    name = f"{META_PREFIX}{anchor.anchor_id}:{sha256(anchor.remote.encode())[:8]}"
    store.set_meta(name, json.dumps(anchor.as_json()))


def parse(text: str | bytes) -> Anchor | None:
    """None for what is not an anchor that its own key signed."""
    try:
        value = json.loads(text)
        checkpoint = checkpoints.from_json(value)
    except (ValueError, RecursionError):
        return None
    names = ("public_key_pem", "chain_id", "ledger", "remote", "received_at")
    anchor = Anchor(checkpoint, *(str(value.get(name, "")) for name in names))
    is_signed = keys.is_signed(anchor.public_key_pem, checkpoint.statement, checkpoint.signature)
    return anchor if is_signed and keys.id_of(anchor.public_key_pem) == checkpoint.key_id else None


def _fetch(mirror: Mirror) -> list[Anchor]:
    return sorted(filter(None, map(parse, mirror.fetch())), key=lambda anchor: anchor.checkpoint.created_at)


def _publish(mirror: Mirror, anchor: Anchor, attempts: int = _PUSH_ATTEMPTS) -> list[Anchor]:
    """Returns the anchors that were there before."""
    earlier = _fetch(mirror)
    if all(other.anchor_id != anchor.anchor_id for other in earlier):
        content = json.dumps(anchor.published(), indent=2) + "\n"
        try:
            mirror.add(anchor.checkpoint.key_id, f"{anchor.anchor_id}.json", content.encode())
        except Unreachable:
            if attempts == 1:
                raise
            return _publish(mirror, anchor, attempts - 1)
    return earlier


def _concerning(workspace: Workspace, anchors: list[Anchor]) -> list[Anchor]:
    """By key as well as by chain: a history that was rewritten from its first event has a new chain id."""
    store, own = workspace.library, keys.existing_signer(workspace.data_dir)
    chain_id, signer = _chain_id(store), (own and own.key_id, _kind(store))
    return [a for a in anchors if a.chain_id == chain_id or (a.checkpoint.key_id, a.ledger) == signer]


def _status(workspace: Workspace, anchors: list[Anchor], progress: Progress) -> Status:
    store, own = workspace.library, keys.existing_signer(workspace.data_dir)
    outcome = _compare(store, anchors, progress)
    return Status(
        _chain_id(store) or None, own.key_id if own else None, verify_links.last_seq(store), anchors, outcome
    )


def _compare(store: Store, anchors: list[Anchor], progress: Progress) -> AnchorResult:
    if not anchors:
        return AnchorResult(
            NONE, "there is no anchor of this ledger. Run `kronicle checkpoint --push REMOTE`."
        )
    with store.reading():
        try:
            roots = checkpoints.roots_of(store, [a.checkpoint.range for a in anchors], 1, None, progress)
        except ChainBroken as broken:
            return AnchorResult(DIVERGED, f"the chain itself is broken: {broken.mismatch}.")
        outcome = _judge(anchors, roots, verify_links.last_seq(store))
        if outcome.result == MATCH:
            through = max(anchor.checkpoint.to_seq for anchor in anchors)
            purged = [seq for seq in record.purged_seqs(store) if seq <= through]
            outcome.detail = f"{outcome.detail} {record.not_proved(purged)}".rstrip()
        return outcome


def _judge(anchors: list[Anchor], roots: Mapping[Range, str], last: int) -> AnchorResult:
    failed = [anchor for anchor in anchors if roots.get(anchor.checkpoint.range) != anchor.checkpoint.root]
    if not failed:
        through = max(anchor.checkpoint.to_seq for anchor in anchors)
        return AnchorResult(MATCH, f"The ledger matches its anchors, which reach seq {through} of {last}.")
    first = min(failed, key=lambda anchor: anchor.checkpoint.to_seq)
    name = f"anchor {first.anchor_id} of seq {first.checkpoint.from_seq} to {first.checkpoint.to_seq}"
    ids = [anchor.anchor_id for anchor in failed]
    if first.checkpoint.range in roots:
        return AnchorResult(DIVERGED, f"history has diverged from {name}.", conflicting_anchor_ids=ids)
    detail = f"history has diverged from {name}: the chain now ends at seq {last}."
    return AnchorResult(BEYOND_HEAD, detail, conflicting_anchor_ids=ids)


def _chain_id(store: Store) -> str:
    row = store.one("SELECT this_hash FROM events WHERE seq = 1")
    return str(row[0]) if row else ""


def _kind(store: Store) -> str:
    return "shared" if store.shared else "local"
