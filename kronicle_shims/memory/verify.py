"""Whether what a receipt attests is still so."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NotRequired, cast

from kronicle_shims import times
from kronicle_shims.errors import StoreDamaged
from kronicle_shims.ledger import events, history, proof
from kronicle_shims.ledger.proof import Proven, Unproven
from kronicle_shims.ledger.purge import record
from kronicle_shims.memory import answers, arguments
from kronicle_shims.memory.answers import ChainHead, TypedDict, excerpt
from kronicle_shims.memory.blocks.authority import Inquiry, StaleSource
from kronicle_shims.memory.blocks.drift import SourceDrift
from kronicle_shims.memory.blocks.retracted import Screen
from kronicle_shims.memory.receipts import Attested, open_id, open_receipt
from kronicle_shims.memory.session import Session

Status = Literal["VERIFIED", "SUPERSEDED", "TOMBSTONED", "UNVERIFIED", "STALE_SOURCE"]


class Checked(TypedDict):
    status: Status
    reason: str
    receipt_id: str | None
    block_id: str | None
    current_block_id: NotRequired[str]
    current_content_hash: NotRequired[str]
    supersession_depth: NotRequired[int]
    tombstone_reason: NotRequired[str | None]
    source_drift: NotRequired[SourceDrift]
    stale_derived: NotRequired[list[StaleSource]]
    integrity_problem: NotRequired[str]


class ReceiptReport(Checked):
    checked_at: str
    chain_head: ChainHead
    results: NotRequired[list[Checked]]
    counts: NotRequired[dict[str, int]]
    not_proved: NotRequired[str]


def verify(
    session: Session,
    *,
    receipt: dict[str, Any] | None = None,
    receipt_id: str | None = None,
    receipts: Sequence[dict[str, Any]] | None = None,
    receipt_ids: Sequence[str] | None = None,
) -> ReceiptReport:
    given = [
        each for each in (receipt, receipt_id, *(receipts or ()), *(receipt_ids or ())) if each is not None
    ]
    return verify_all(session, given, is_batch=len(given) > 1 or bool(receipts or receipt_ids))


def verify_all(session: Session, given: Sequence[dict[str, Any] | str], *, is_batch: bool) -> ReceiptReport:
    """The top level is that of the first receipt that is not VERIFIED."""
    arguments.within("the number of receipts", len(given), 1, 200)
    inquiry = Inquiry(session.workspace)
    results = [_check(inquiry, each) for each in given]
    screen = Screen(session)
    for result in results:
        if "stale_derived" in result:
            result["stale_derived"] = list(map(screen.source, result["stale_derived"]))
    first = next((result for result in results if result["status"] != "VERIFIED"), results[0])
    head = answers.shown_head(events.head(session.workspace.library))
    verification = cast(ReceiptReport, {**first, "checked_at": times.iso(times.now()), "chain_head": head})
    for store in session.workspace.stores:
        if not_proved := record.not_proved(record.purged_seqs(store)):
            verification["not_proved"] = not_proved
    if is_batch:
        verification["results"] = results
        verification["counts"] = dict(Counter(str(result["status"]) for result in results))
    return verification


def _check(inquiry: Inquiry, given: dict[str, Any] | str) -> Checked:
    if isinstance(given, str):
        attested, given = open_id(inquiry.workspace, given), {"receipt_id": given}
    else:
        attested = open_receipt(inquiry.workspace, given)
    result = _outcome("UNVERIFIED", attested) if isinstance(attested, str) else _judge(inquiry, attested)
    result["receipt_id"] = _echoed(given.get("receipt_id"))
    result["block_id"] = _echoed(given.get("block_id")) if isinstance(attested, str) else attested.block_id
    return result


def _judge(inquiry: Inquiry, attested: Attested) -> Checked:
    found = inquiry.block(attested.block_id)
    if found is None:
        return _outcome("UNVERIFIED", "unknown_block")
    if isinstance(found, Unproven):
        reason = "content_tampered" if found.problem == proof.CONTENT_ALTERED else "projection_mismatch"
        return {**_outcome("UNVERIFIED", reason), "integrity_problem": found.problem}
    if mismatch := _mismatch(found, attested):
        return _outcome("UNVERIFIED", mismatch)
    try:
        return _standing(inquiry, found) if found.is_live else _ended(proof.succession(found))
    except StoreDamaged:
        return {**_outcome("UNVERIFIED", "projection_mismatch"), "integrity_problem": proof.ROW_DIFFERS}


def _mismatch(found: Proven, attested: Attested) -> str:
    was_cleaned = record.MARKER_START in found.row.content and attested.content_hash != found.row.content_hash
    if was_cleaned and found.row.seq in record.purged_seqs(found.store, after=attested.chain_seq):
        return "purged"
    if attested.content_hash not in (None, found.row.content_hash):
        return "content_hash_mismatch"
    then = history.hash_at(found.store, attested.chain_seq) if attested.chain_seq else None
    if then is None:
        return "chain_seq_unknown"
    return "" if then.startswith(attested.head_hash) else "chain_head_mismatch"


def _standing(inquiry: Inquiry, live: Proven) -> Checked:
    grounds = inquiry.grounds(live)
    result = (
        _outcome("STALE_SOURCE", "stale_source") if grounds.have_shifted else _outcome("VERIFIED", "verified")
    )
    if grounds.drift:
        result["source_drift"] = grounds.drift
    if grounds.stale_sources:
        result["stale_derived"] = grounds.stale_sources
    return result


def _ended(line: list[Proven]) -> Checked:
    last = line[-1].row
    if not line[-1].is_live:
        return {**_outcome("TOMBSTONED", "tombstoned"), "tombstone_reason": excerpt(last.reason or "", 1000)}
    return {
        **_outcome("SUPERSEDED", "superseded_by_newer_head"),
        "current_block_id": last.block_id,
        "current_content_hash": last.content_hash,
        "supersession_depth": len(line) - 1,
    }


def _outcome(status: Status, reason: str) -> Checked:
    return {"status": status, "reason": reason, "receipt_id": None, "block_id": None}


def _echoed(value: object) -> str | None:
    return excerpt(value.encode(errors="replace").decode(), 100) if isinstance(value, str) else None
