"""Grading what an agent believes about blocks, documents and the chain's head. This is not a read."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NotRequired

from kronicle_shims import times
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger import documents, events, history, lookup, proof
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.proof import Proven
from kronicle_shims.memory import answers, arguments, project_documents
from kronicle_shims.memory.answers import ChainHead, TypedDict, excerpt
from kronicle_shims.memory.blocks.authority import Inquiry
from kronicle_shims.memory.blocks.drift import SourceDrift
from kronicle_shims.memory.facts import stored_facts
from kronicle_shims.memory.names import named
from kronicle_shims.memory.session import Session
from kronicle_shims.store.base import Store
from kronicle_shims.text.decode import normalise

_ALWAYS_COUNTED = ("current", "stale", "contradicted", "retracted", "unknown")
_RECONCILE = {
    "stale": "That was so once. Read {} again.",
    "contradicted": "The ledger never said that. Read {}.",
    "retracted": "That was withdrawn. Do not rely on it.",
    "stale_source": "What it came from has changed. Check {} against its source.",
}


Verdict = Literal["current", "stale", "contradicted", "retracted", "unknown", "stale_source"]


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
    head: ChainHead
    results: list[Graded]
    counts: dict[str, int]


def audit_assumptions(session: Session, claims: Sequence[Claim]) -> Audit:
    arguments.within("the number of claims", len(claims), 1, 100)
    for claim in claims:
        arguments.sized("symbol", claim["symbol"], 300)
    # Before any claim about the head is graded, since chaining a file moves it.
    project_documents.refresh(session.workspace, project_documents.tracked(session.workspace, session.scope))
    inquiry = Inquiry(session.workspace)
    results = [_grade(session, inquiry, claim) for claim in claims]
    return {
        "checked_at": times.iso(times.now()),
        "head": answers.shown_head(events.head(session.workspace.library)),
        "results": results,
        "counts": {**dict.fromkeys(_ALWAYS_COUNTED, 0), **Counter(str(each["verdict"]) for each in results)},
    }


def _grade(session: Session, inquiry: Inquiry, claim: Claim) -> Graded:
    symbol, value = claim["symbol"].strip(), claim["value"]
    is_whole = isinstance(value, float) and value.is_integer()
    said = normalise(str(int(value) if is_whole else value).encode(errors="replace").decode())
    graded: Graded = {
        "symbol": excerpt(symbol.encode(errors="replace").decode(), 300),
        "asserted": excerpt(said, 2000) if isinstance(value, str) else value,
        "verdict": "unknown",
        "kind": "unknown",
        "current": None,
        "reconcile": "The ledger has no such block, document or fact.",
    }
    if symbol == "head":
        _grade_head(session.workspace.library, said, graded)
    elif block := inquiry.block(symbol):
        graded["kind"], graded["reconcile"] = (
            "block",
            "Its stored copy differs from the chain, and was withheld.",
        )
        if isinstance(block, Proven):
            _grade_block(inquiry, block, said, graded)
    elif found := lookup.find_slug(session.workspace, symbol) or named(session, symbol):
        _grade_document(inquiry, *found, said, graded)
    return graded


def _grade_head(store: Store, said: str, graded: Graded) -> None:
    head = events.head(store)
    seq = _number(said)
    if seq is None and said.isalnum():
        seq = history.seq_of(store, said)
    graded["kind"] = "chain"
    _conclude(graded, _by_age(seq, head.seq), head.as_json(), "a briefing")


def _grade_block(inquiry: Inquiry, block: Proven, said: str, graded: Graded) -> None:
    line = proof.succession(block)
    last = line[-1]
    verdict: Verdict = "stale"
    if not last.is_live:
        verdict = "retracted"
    elif _hashes(said).isdisjoint(each.row.content_hash for each in line):
        verdict = "contradicted"
    elif last is block:
        grounds = inquiry.grounds(block)
        verdict = "stale_source" if grounds.have_shifted else "current"
        if grounds.drift:
            graded["source_drift"] = grounds.drift
    current = {name: getattr(last.row, name) for name in ("block_id", "content_hash", "status")}
    current |= {
        "doc_slug": last.document.slug,
        "content": excerpt(last.row.content) if last.is_live else None,
    }
    _conclude(graded, verdict, current, last.document.slug)


def _grade_document(inquiry: Inquiry, store: Store, document: Document, said: str, graded: Graded) -> None:
    document = project_documents.refreshed(inquiry.workspace, store, document)
    verdict = _by_age(_revision_of(store, document, said), document.revision)
    if document.state in (documents.MISSING, documents.UNTRACKED) or stored_facts.is_forgotten(document):
        verdict = "retracted"
    elif verdict == "current" and (drift := inquiry.drift_of(document)):
        verdict, graded["source_drift"] = "stale_source", drift
    graded["kind"] = "document"
    current = {name: getattr(document, name) for name in ("slug", "revision", "markdown_hash")}
    _conclude(graded, verdict, current, document.slug)


def _revision_of(store: Store, document: Document, said: str) -> int | None:
    """The newest with that text or hash. Failing that, a number is a revision, except of a fact."""
    hashes = _hashes(said)
    if document.markdown_hash in hashes:
        return document.revision
    with store.reading():
        versions = history.versions_newest_first(store, document.doc_id)
        matching = [
            event.payload["revision"] for event in versions if event.payload["markdown_hash"] in hashes
        ]
    return max(matching, default=None if "fact" in document.described else _number(said) or None)


def _hashes(said: str) -> set[str]:
    """It may be a hash itself. A final newline makes no difference."""
    bare = said.rstrip("\n")
    return {said, *map(content_hash, (said, bare, bare + "\n"))}


def _number(said: str) -> int | None:
    return int(said) if said.isdecimal() and len(said) < 16 else None


def _by_age(said: int | None, newest: int) -> Verdict:
    return "contradicted" if said is None or said > newest else "current" if said == newest else "stale"


def _conclude(graded: Graded, verdict: Verdict, current: dict[str, Any], what: str) -> None:
    graded["verdict"], graded["current"] = verdict, current
    graded["reconcile"] = _RECONCILE[verdict].format(what) if verdict in _RECONCILE else None
