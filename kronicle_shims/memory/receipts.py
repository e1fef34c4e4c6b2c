"""Receipts: "this block was served while the chain stood here". Issuing one writes nothing to the ledger.

A receipt's id holds that claim itself, under a MAC, so that it can be checked later without having been stored.
"""

import hmac
import re
from dataclasses import dataclass
from typing import Any

from kronicle_shims import times
from kronicle_shims.hashing import fingerprint
from kronicle_shims.ledger.events import Head
from kronicle_shims.ledger.integrity import keys
from kronicle_shims.ledger.integrity.keys import Signer
from kronicle_shims.ledger.proof import Proven
from kronicle_shims.memory.answers import TypedDict
from kronicle_shims.store.workspace import Workspace

_ID = re.compile(
    r"r1\.(?P<block>.{1,48})\.(?P<seq>[0-9]{1,15})\.(?P<head>[0-9a-f]{12})\.(?P<mac>[0-9a-f]{16})"
)
_CLAIMED = {"block_id": str, "content_hash": str, "chain_seq": int, "chain_head_hash": str}


class Receipt(TypedDict):
    v: int
    receipt_id: str
    workspace: str
    block_id: str
    content_hash: str
    doc_slug: str
    revision: int
    chain_seq: int
    chain_head_hash: str
    query_hash: str
    issued_at: str
    key_id: str
    signature: str


@dataclass
class Attested:
    """What a genuine receipt says. One from an id has only the start of `head_hash`, and no `content_hash`."""

    block_id: str
    chain_seq: int
    head_hash: str
    content_hash: str | None = None


def id_for(proven: Proven, head: Head, key: bytes) -> str:
    claim = f"r1.{proven.row.block_id}.{head.seq}.{head.hash[:12]}"
    return f"{claim}.{_mac(claim, key)}"


def signed(proven: Proven, head: Head, receipt_id: str, query_hash: str, signer: Signer) -> Receipt:
    receipt: Receipt = {
        "v": 2,
        "receipt_id": receipt_id,
        "workspace": "local",
        "block_id": proven.row.block_id,
        "content_hash": proven.row.content_hash,
        "doc_slug": proven.document.slug,
        "revision": proven.document.revision,
        "chain_seq": head.seq,
        "chain_head_hash": head.hash,
        "query_hash": query_hash,
        "issued_at": times.iso(times.now()),
        "key_id": signer.key_id,
        "signature": "",
    }
    receipt["signature"] = signer.sign(_without_signature(dict(receipt)))
    return receipt


def open_id(workspace: Workspace, receipt_id: str) -> Attested | str:
    """What the id says, or the reason why it is not to be believed."""
    match = _ID.fullmatch(receipt_id) if receipt_id.isprintable() else None
    if match is None:
        return "malformed_receipt"
    if not hmac.compare_digest(match["mac"], _mac(receipt_id.rpartition(".")[0], workspace.key)):
        return "signature_invalid"
    return Attested(match["block"], int(match["seq"]), match["head"])


def open_receipt(workspace: Workspace, receipt: dict[str, Any]) -> Attested | str:
    """What the receipt says, or the reason why it is not to be believed."""
    if any(type(receipt.get(name)) is not kind for name, kind in _CLAIMED.items()):
        return "malformed_receipt"
    key_id, signature = receipt.get("key_id"), receipt.get("signature")
    if not (key_id and signature):
        return "unsigned_receipt"
    public_key = keys.public_key(workspace, str(key_id))
    if public_key is None:
        return "unknown_key"
    if not keys.is_signed(public_key, _without_signature(receipt), str(signature)):
        return "signature_invalid"
    return Attested(
        receipt["block_id"], receipt["chain_seq"], receipt["chain_head_hash"], receipt["content_hash"]
    )


def _without_signature(receipt: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in receipt.items() if name != "signature"}


def _mac(claim: str, key: bytes) -> str:
    # No tracked file holds a NUL, so this is never the fingerprint of one.
    return fingerprint(f"receipt\0{claim}".encode(), key)[:16]
