"""Searching the ledger. A hit that is shown whole is a read."""

from typing import Literal, NotRequired

from kronicle_shims import times
from kronicle_shims.errors import KronicleError, StoreBusy
from kronicle_shims.hashing import sha256
from kronicle_shims.ledger import events
from kronicle_shims.ledger.integrity import keys
from kronicle_shims.ledger.proof import Unproven
from kronicle_shims.memory import answers, arguments, cursors, project_documents
from kronicle_shims.memory.answers import DATA_NOTICE, ChainHead, TypedDict
from kronicle_shims.memory.blocks import authority
from kronicle_shims.memory.blocks.authority import Authority
from kronicle_shims.memory.blocks.retracted import Screen
from kronicle_shims.memory.facts import stored_facts
from kronicle_shims.memory.recall import already_read, ranking, words
from kronicle_shims.memory.recall.already_read import Familiar
from kronicle_shims.memory.recall.hits import Hit, Presenter
from kronicle_shims.memory.recall.ranking import Ranking, Sifted
from kronicle_shims.memory.recall.search import Search
from kronicle_shims.memory.session import Served, Session
from kronicle_shims.memory.write import note_sources
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

_RELATED_NOTICE = "Related, but weaker: these may not answer the query. A later change to one only warns."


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
    head: ChainHead
    match_mode: Literal["all_terms", "any_term", "none"]
    channels: list[str]
    hits: list[Hit]
    related_notice: str | None
    related: list[Hit]
    withheld: list[Withheld]
    authority_floor: Authority | None
    absence: Absence
    attention: Attention | None
    truncated: Cuts | None
    scope: NotRequired[RecallScope]
    warnings: list[str]


def recall(
    session: Session,
    query: str = "",
    *,
    about: str | None = None,
    top_k: int = 12,
    include_tombstoned: bool = False,
    include_receipts: bool = True,
    receipts: str = "id",
    max_chars: int = 4000,
    all_projects: bool = False,
    cursor: str | None = None,
) -> Served[Recalled]:
    """With `about`, only those facts are searched, and with no query they are all hits."""
    arguments.within("the query's length", len(query), 1 if about is None else 0, 2000)
    if about is not None:
        arguments.sized("name", about, 100)
    arguments.within("top_k", top_k, 1, 50)
    arguments.within("max_chars", max_chars, 200, 400_000)
    arguments.one_of("form of receipt", receipts, ("id", "inline"))
    workspace, query = session.workspace, query.encode(errors="replace").decode()
    scope = session.scope.widened() if all_projects else session.scope
    tracked = project_documents.tracked(workspace, scope)
    gaps = project_documents.refresh(workspace, tracked)
    stores = _reachable(workspace, gaps)
    twins = [document.doc_id for document in project_documents.in_other_checkouts(tracked, scope)]
    group = None if about is None else stored_facts.group_of(about.encode(errors="replace").decode())
    wanted = Search(stores, query, words.parse(query), scope, top_k, include_tombstoned, twins, group)
    warnings, query_hash = [mask(line) for line in gaps], sha256(query.encode())
    ranked = ranking.rank(session, wanted, warnings)
    sifted, weaker = ranked.hits, ranked.related
    warnings += [
        f"block {each.block_id} is left out of `related`: it differs from the chain. See `kronicle verify-chain`."
        for each in weaker.withheld
    ]

    is_signed = include_receipts and receipts == "inline" and (sifted.ranked or weaker.ranked)
    signer = _signer(session, warnings) if is_signed else None
    presenter = Presenter(
        workspace, sifted.heads, query_hash, max_chars, include_receipts, signer, Screen(session)
    )
    hits, related = ([presenter.hit(each) for each in some.ranked] for some in (sifted, weaker))
    since = cursors.issued_at(cursor)
    result: Recalled = {
        "notice": DATA_NOTICE,
        "query": mask(query),
        "query_hash": query_hash,
        "head": answers.shown_head(sifted.heads[stores[-1]]),
        "match_mode": ranked.found.mode,
        "channels": ranked.channels,
        "hits": hits,
        "related_notice": _RELATED_NOTICE if related else None,
        "related": related,
        "withheld": [_withheld(each) for each in sifted.withheld],
        "authority_floor": min((hit["authority"] for hit in hits), key=authority.ORDER.index, default=None),
        "absence": _absence(wanted, ranked, bool(gaps)),
        "attention": {
            "actor_id": session.actor,
            "session_since": times.iso(since) if since else None,
            "already_read": sum(hit["already_read"] for hit in hits),
        },
        "truncated": _cuts(hits, max_chars),
        "warnings": warnings,
    }
    if scope.projects:
        result["scope"] = {
            "project_keys": project_documents.project_keys(scope),
            "other_projects_hidden": ranked.found.hidden,
        }
    return Served(result, lambda: _record(session, _whole(sifted, hits), _whole(weaker, related)))


def _reachable(workspace: Workspace, gaps: list[str]) -> list[Store]:
    """Tracked files can be searched while the shared store is down."""
    try:
        if workspace.store_url:
            events.head(workspace.library)
    except StoreBusy as error:
        gaps.append(f"stored documents and facts were NOT searched: {error}")
        return [workspace.local]
    return workspace.stores


def _signer(session: Session, warnings: list[str]) -> keys.Signer | None:
    workspace = session.workspace
    try:
        signer = (keys.existing_signer if workspace.read_only else keys.signer)(workspace.data_dir)
        problem = "the store is read-only, and has no signing key yet."
    except KronicleError as error:
        signer, problem = None, str(error)
    if signer is None:
        warnings.append(f"receipts are given only as ids: {problem}")
    return signer


def _whole(sifted: Sifted, shown: list[Hit]) -> list[Familiar]:
    return [each.seen for each, hit in zip(sifted.ranked, shown, strict=True) if "truncated" not in hit]


def _record(session: Session, hits: list[Familiar], related: list[Familiar]) -> None:
    if live := [seen.proven.row.block_id for seen in hits if seen.proven.is_live]:
        note_sources.mark_recall(session, live)
    already_read.record(session, hits, related)


def _withheld(unproven: Unproven) -> Withheld:
    return {
        "block_id": unproven.block_id,
        "doc_slug": unproven.doc_slug,
        "problem": unproven.problem,
        "authority": "never_act",
        "authority_reason": "integrity_failed",
    }


def _cuts(hits: list[Hit], max_chars: int) -> Cuts | None:
    cut = sum("truncated" in hit for hit in hits)
    hint = "A hit that was cut is not a read. Raise max_chars, or read its document."
    return {"hits": cut, "max_chars": max_chars, "hint": hint} if cut else None


def _absence(wanted: Search, ranked: Ranking, has_gaps: bool) -> Absence:
    covered = {
        "live_blocks": True,
        "tombstoned_blocks": wanted.include_ended,
        "superseded_blocks": wanted.include_ended,
        "other_projects": not wanted.scope.projects,
    }
    sifted, behind = ranked.hits, _why_behind(ranked, has_gaps)
    absence: Absence = {
        "searched": [name for name, is_covered in covered.items() if is_covered],
        "not_searched": [name for name, is_covered in covered.items() if not is_covered],
        "index_fresh": not behind,
        "verdict": "cannot_certify",
        "reason": behind,
    }
    if sifted.ranked:
        absence["verdict"], absence["reason"] = "found", behind or "The hits are the best matches."
    elif sifted.withheld:
        absence["reason"] = "All that matched differs from the chain, and was withheld."
    elif not (wanted.query.terms or wanted.about):
        absence["reason"] = "The query has no word to search for."
    elif not behind:
        absence["verdict"] = "absent_in_searched"
        absence["reason"] = "No block that was searched has enough of these words. Other words may find one."
    if wanted.about:
        absence["not_searched"].append("blocks_not_about_that_name")
    return absence


def _why_behind(ranked: Ranking, has_gaps: bool) -> str:
    if has_gaps:
        return "Some text could not be searched, as the warnings say."
    if ranked.found.flaw:
        return f"Event seq {ranked.found.flaw} is damaged. See `kronicle verify-chain`."
    return "The documents kept changing during the search." if ranked.hits.overtaken else ""
