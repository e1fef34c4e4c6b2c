"""What the library takes and returns. `--json` and the MCP server show these objects as they are."""

from typing import Any, Literal, NotRequired

from kronicle_shims.memory.typed import TypedDict

Authority = Literal["can_act", "inspect_only", "never_act"]
Status = Literal["VERIFIED", "SUPERSEDED", "TOMBSTONED", "UNVERIFIED", "STALE_SOURCE"]
FactStatus = Literal["remembered", "merged", "superseded", "held", "forgotten", "released"]
Verdict = Literal["current", "stale", "contradicted", "retracted", "unknown", "stale_source"]


class Head(TypedDict):
    seq: int
    hash: str


class SourceRef(TypedDict):
    block_id: str
    content_hash: str


class NoteRef(TypedDict):
    doc_slug: str
    block_id: str


class Advisory(TypedDict):
    advisory: bool
    events_since_last_orient: int | None
    seconds_since_last_orient: int | None
    line: str | None


class DiffStat(TypedDict):
    files_changed: int
    insertions: int
    deletions: int
    summary: str
    bound_from: str


class SourceDrift(TypedDict):
    slug: str
    doc_id: str
    revision: int
    repo_root: str | None
    path: str
    bound_commit: str | None
    bound_blob_sha: str | None
    state: Literal["current", "changed", "missing", "unavailable"]
    working_blob_sha: str | None
    head_commit: str | None
    diff_stat: DiffStat | None
    detail: str


class Fact(TypedDict):
    key: str
    source: str
    kind: str
    pinned: bool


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


class StaleSource(TypedDict):
    source_block_id: str
    source_content_hash: str
    source_doc_slug: str
    change: str
    seq: int | None
    current_block_id: str | None
    current_content_hash: str | None
    old_text: str
    new_text: str | None
    inferred: bool
    via: NotRequired[str]


class Cut(TypedDict):
    shown_chars: int
    total_chars: int
    read: str


class Hit(TypedDict):
    block_id: str
    doc_slug: str
    doc_title: str
    revision: int
    ordinal: int
    kind: str
    heading_path: list[str]
    content: str
    content_hash: str
    score: float
    status: str
    superseded_by: str | None
    tombstone_reason: str | None
    receipt: Receipt | None
    authority: Authority
    authority_reason: str
    authority_basis: str
    already_read: bool
    receipt_id: NotRequired[str]
    path: NotRequired[str]
    fact: NotRequired[Fact]
    read_scrubbed: NotRequired[bool]
    truncated: NotRequired[Cut]
    stale_derived: NotRequired[list[StaleSource]]


class Withheld(TypedDict):
    block_id: str
    doc_slug: str | None
    problem: str
    authority: Authority
    authority_reason: str


class Absence(TypedDict):
    searched: list[str]
    not_searched: list[str]
    index_fresh: bool
    verdict: Literal["found", "absent_in_searched", "cannot_certify"]
    reason: str


class Attention(TypedDict):
    actor_id: str
    session_since: str | None
    already_read: int


class Cuts(TypedDict):
    hits: int
    max_chars: int
    hint: str


class RecallScope(TypedDict):
    project_keys: list[str]
    other_projects_hidden: int


class Recalled(TypedDict):
    notice: str
    query: str
    query_hash: str
    head: Head
    match_mode: Literal["all_terms", "any_term", "none"]
    hits: list[Hit]
    withheld: list[Withheld]
    authority_floor: Authority | None
    absence: Absence
    attention: Attention | None
    truncated: Cuts | None
    scope: NotRequired[RecallScope]
    warnings: list[str]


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


class Verification(Checked):
    checked_at: str
    chain_head: Head
    results: NotRequired[list[Checked]]
    counts: NotRequired[dict[str, int]]


class Claim(TypedDict):
    symbol: str
    value: str | int | float


class Graded(TypedDict):
    symbol: str
    asserted: str | int | float
    verdict: Verdict
    kind: Literal["block", "document", "chain", "unknown"]
    current: dict[str, Any] | None
    reconcile: str | None
    source_drift: NotRequired[SourceDrift]


class Audit(TypedDict):
    checked_at: str
    head: Head
    results: list[Graded]
    counts: dict[str, int]


class ListedBlock(TypedDict):
    block_id: str
    ordinal: int
    kind: str
    heading_path: list[str]
    content_hash: str
    status: Literal["created", "unchanged", "superseded", "tombstoned"]
    supersedes: NotRequired[str]


class BlockCounts(TypedDict):
    total: int
    listed: int
    added: int
    kept: int
    retired: int


class Redaction(TypedDict):
    field: str
    detector: str
    line: int


class Lineage(TypedDict):
    derived_from: list[SourceRef]
    inferred: bool


class Written(TypedDict):
    revision: int
    head: Head
    stale_write_advisory: Advisory
    redactions: NotRequired[list[Redaction]]
    lineage: NotRequired[Lineage]


class PutResult(Written):
    doc_id: str
    slug: str
    title: str
    chain_seq: int
    blocks: list[ListedBlock]
    block_counts: BlockCounts
    blocks_truncated: bool
    blocks_next: str | None
    events: int
    source: NotRequired[dict[str, Any]]
    warnings: NotRequired[list[str]]


class Superseded(Written):
    old_block_id: str
    new_block_id: str
    content_hash: str
    doc_slug: str


class Tombstoned(Written):
    block_id: str
    doc_slug: str


class RecentDocument(TypedDict):
    slug: str
    title: str
    revision: int
    updated_at: str


class Listed(RecentDocument):
    uri: str


class BlocksPage(TypedDict):
    doc_id: str
    slug: str
    revision: int
    total: int
    offset: int
    blocks: list[ListedBlock]
    next: str | None


class PendingReport(TypedDict):
    actor_id: str
    head: Head
    pending_count: int
    pending_hidden: int
    pending: list[dict[str, Any]]
    warnings: list[dict[str, Any]]
    freezes: list[dict[str, Any]]
    notices: list[str]


class Reading(TypedDict):
    actor_id: str
    doc_slug: str | None
    path: str | None
    text: str
    remaining: int
    warnings: list[str]


class FactResult(Fact):
    status: FactStatus
    id: str | None
    block_id: str | None
    doc_slug: str
    revision: int | None
    text: str | None
    head: Head
    message: str
