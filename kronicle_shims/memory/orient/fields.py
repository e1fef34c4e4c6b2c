"""What `orient` returns."""

from typing import Any, Literal, NotRequired

from kronicle_shims.memory.answers import ChainHead, TypedDict
from kronicle_shims.memory.blocks.authority import StaleSource
from kronicle_shims.memory.blocks.drift import SourceDrift
from kronicle_shims.memory.cursors import Advisory, DriftBanner, Recovery
from kronicle_shims.memory.facts.held_back import HeldBack
from kronicle_shims.memory.facts.stored_facts import Fact
from kronicle_shims.memory.orient.work import Work
from kronicle_shims.memory.read import RecentDocument


class Integrity(TypedDict):
    ok: bool
    events_checked: int
    blocks_checked: int
    problem: str | None
    seq: int | None


class BriefingScope(TypedDict):
    project_keys: list[str]
    hidden_retractions: int
    hidden_events: int
    verdict: Literal["complete", "partial"]


class Retraction(TypedDict):
    seq: int
    event_type: str
    kind: str
    severity: Literal["safety", "behavioral", "informational"]
    block_id: str | None
    doc_slug: str
    successor_block_id: str | None
    reason: str
    reason_line: str
    heading_path: list[str]
    old_text: str | None
    new_text: str | None
    diff: str | None
    hint: NotRequired[str]
    new_heading_path: NotRequired[list[str]]
    format_only: NotRequired[bool]
    derived_from_change: NotRequired[StaleSource]


class StaleTerm(TypedDict):
    term: str
    seq: int
    now: str | None


class CarriedNote(TypedDict):
    doc_slug: str
    seq: int
    revision: int
    text: str
    total_chars: int
    truncated: bool
    stale_terms: list[StaleTerm]


class FormatEdit(TypedDict):
    seq: int
    doc_slug: str
    block_id: str | None
    successor_block_id: str | None
    rules: list[str]
    diff: str | None


class Coverage(TypedDict):
    total_events_in: int
    enumerated: int
    rolled_up: int
    rollup_groups: int
    demoted_by_budget: int
    truncated: bool
    estimated_tokens: int


class Delta(TypedDict):
    from_seq: int
    to_seq: int
    events_since: int
    by_type: dict[str, int]
    entries: list[dict[str, Any]]
    coverage: Coverage


class Digest(TypedDict):
    genesis_hash: str
    documents: int
    live_blocks: int
    checkpoints: int
    recent_documents: list[RecentDocument]


class PinnedFact(Fact):
    text: str


class Briefing(TypedDict):
    pinned_facts: list[PinnedFact]
    freezes: list[dict[str, Any]]
    held_back: list[HeldBack]
    work: Work | None
    format: str
    notice: str
    briefing_id: str
    issued_at: str
    actor_id: str
    focus: str
    head: ChainHead
    cursor: str
    cursor_compact: str
    recovery: Recovery
    drift_banner: DriftBanner
    stale_write_advisory: Advisory
    anchor: dict[str, Any] | None
    source_drift: list[SourceDrift] | None
    integrity: Integrity | None
    scope: BriefingScope | None
    delta: Delta | None
    retractions: list[Retraction] | None
    format_only_edits: list[FormatEdit] | None
    cosmetic_edits: list[FormatEdit] | None
    digest: Digest | None
    carried_notes: list[CarriedNote] | None
    pending: list[dict[str, Any]]
    pending_count: int
    pending_actor: str
    pending_hidden: int
    omitted: dict[str, int]
    warnings: list[str]
    next_steps: list[str]
