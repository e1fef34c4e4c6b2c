"""The output schemas of the tools whose library gives records rather than typed dictionaries."""

from typing import Any, NotRequired

from kronicle_shims.memory.answers import ChainHead, TypedDict


class ChainReport(TypedDict):
    ok: bool
    from_seq: int
    to_seq: int
    events_checked: int
    first_mismatch: dict[str, Any] | None
    head: ChainHead
    checkpoints: list[dict[str, Any]]
    projection: dict[str, Any] | None
    problems: list[str]


class CheckpointReport(TypedDict):
    checkpoint_id: str
    from_seq: int
    to_seq: int
    leaf_count: int
    root: str
    key_id: str
    signature: str
    created_at: str
    anchor: NotRequired[dict[str, Any]]


class AnchorReport(TypedDict):
    chain_id: str | None
    key_id: str | None
    head_seq: int
    anchor_url: str | None
    license_key_configured: bool
    anchors: int
    last: dict[str, Any] | None
    verification: dict[str, Any]


class HistoryReport(TypedDict):
    doc_id: str
    doc_slug: str
    path: str | None
    versions: list[dict[str, Any]]
