"""A briefing: what has changed since the actor last asked. It is not a read, and clears nothing."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from kronicle_shims import times
from kronicle_shims.errors import KronicleError, StoreDamaged
from kronicle_shims.front.identity import Caller
from kronicle_shims.gate import freezes
from kronicle_shims.gate.findings import Pending
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hashing import new_uuid
from kronicle_shims.ledger import catalog, documents, events, proof
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Head
from kronicle_shims.ledger.integrity import anchors
from kronicle_shims.memory import answers, arguments, cursors, project_documents, read
from kronicle_shims.memory.answers import DATA_NOTICE, excerpt
from kronicle_shims.memory.blocks import drift
from kronicle_shims.memory.blocks.drift import SourceDrift
from kronicle_shims.memory.blocks.retracted import Screen
from kronicle_shims.memory.cursors import Start
from kronicle_shims.memory.facts import held_back, stored_facts
from kronicle_shims.memory.orient import changes, own_notes, retractions, work
from kronicle_shims.memory.orient.budget import CHARACTERS_PER_TOKEN, Budget, size
from kronicle_shims.memory.orient.changes import Period
from kronicle_shims.memory.orient.fields import Briefing, Delta, PinnedFact
from kronicle_shims.memory.orient.retractions import Sorted
from kronicle_shims.memory.pending import find_pending, notices, pending_entries
from kronicle_shims.memory.read import RecentDocument
from kronicle_shims.memory.session import Session
from kronicle_shims.secrets.masking import mask
from kronicle_shims.store import schema
from kronicle_shims.store.base import Store
from kronicle_shims.text.diff import word_diff

FOCUSES = ("orientation", "recent_changes", "retractions", "pulse")
_MOST_PENDING = 20
_MOST_CARRIED = 3
_MOST_BOUND = 50  # Each takes a few runs of git.
_RESERVED = 900  # Characters, for the parts that are filled in last and cannot be left out.


@dataclass
class _Survey:
    scope: Scope
    start: Start
    heads: list[Head]
    period: Period
    pending: Pending
    present: list[tuple[Store, Document]]
    warnings: list[str]
    screen: Screen


def orient(
    session: Session,
    *,
    since_cursor: str | None = None,
    focus: str = "orientation",
    budget_tokens: int = 3000,
    all_projects: bool = False,
    include_format_only: bool = False,
    pending_actor: str | None = None,
) -> Briefing:
    arguments.one_of("focus", focus, FOCUSES)
    arguments.within("budget_tokens", budget_tokens, 200, 64_000)
    scope = session.scope.widened() if all_projects else session.scope
    survey = _survey(session, scope, since_cursor, pending_actor)
    briefing, budget = _outline(session, survey, focus), Budget(budget_tokens)
    budget.spend([briefing, changes.rollups(survey.period.here), changes.by_type(survey.period.here)])
    budget.left -= _RESERVED
    _add_opening(session, survey, briefing, budget)
    if focus == "orientation":
        briefing["work"] = work.standing(survey.present, budget)
    if focus != "pulse":
        found = retractions.sort(survey.period)
        _add_retractions(session, survey, found, briefing, budget)
        _add_format_edits(survey, found, briefing, budget, include_format_only)
    if focus in ("orientation", "recent_changes"):
        drifts = _drifts(session, survey, budget)
        briefing["source_drift"] = budget.take("source_drift", drifts, _as_it_is, share=0.5)
        briefing["delta"] = _delta(survey, budget)
    if focus == "orientation":
        notes = own_notes.carried(session.actor, survey.screen, survey.present, found.real)[:_MOST_CARRIED]
        briefing["carried_notes"] = budget.take("carried_notes", notes, _as_it_is, share=0.5)
        _add_digest(session, survey, briefing, budget)
    briefing["omitted"] = budget.omitted
    # A pulse shows no changes, so the next briefing must still start before them.
    if focus != "pulse":
        _keep_cursor(session, briefing)
    briefing["next_steps"] = next_steps(briefing, len(survey.period.here) + survey.period.unexamined)
    if briefing["delta"]:
        briefing["delta"]["coverage"]["estimated_tokens"] = size(briefing) // CHARACTERS_PER_TOKEN
    return briefing


def _survey(session: Session, scope: Scope, cursor: str | None, pending_actor: str | None) -> _Survey:
    workspace = session.workspace
    unchained = project_documents.refresh(workspace, project_documents.tracked(workspace, scope))
    start, period = cursors.resolve(session, cursor), Period()
    heads = [events.head(store) for store in workspace.stores]
    for store, after, head in zip(workspace.stores, start.seqs, heads, strict=True):
        changes.gather(period, store, scope, after, head)
    caller = session.caller if pending_actor is None else Caller(pending_actor.split(","))
    pending = find_pending(replace(session, caller=caller), scope)
    warnings = [*map(mask, unchained), *notices(pending)]
    present = read.present_documents(session, scope)
    return _Survey(scope, start, heads, period, pending, present, warnings, Screen(session))


def _outline(session: Session, survey: _Survey, focus: str) -> Briefing:
    now, period, pending = times.now(), survey.period, survey.pending
    banner = cursors.banner(survey.start, survey.heads)
    return {
        "pinned_facts": [],
        "freezes": [],
        "held_back": [],
        "work": None,
        "format": "kronicle-lite/1",
        "notice": DATA_NOTICE,
        "briefing_id": new_uuid(),
        "issued_at": times.iso(now),
        "actor_id": session.actor,
        "focus": focus,
        "head": answers.shown_head(survey.heads[-1]),
        "cursor": cursors.write(survey.heads, now),
        "cursor_compact": cursors.write_compact(survey.heads),
        "recovery": survey.start.recovery,
        "drift_banner": banner,
        "stale_write_advisory": cursors.advisory(banner),
        "anchor": _anchor(session.workspace.library, survey.heads[-1]),
        "source_drift": None,
        "integrity": period.integrity,
        "scope": {
            "project_keys": project_documents.project_keys(survey.scope),
            "hidden_retractions": period.hidden_retractions,
            "hidden_events": period.hidden_events,
            "verdict": "partial" if period.hidden_events else "complete",
        },
        "delta": None,
        "retractions": None,
        "format_only_edits": None,
        "cosmetic_edits": None,
        "digest": None,
        "carried_notes": None,
        "pending": [],
        "pending_count": len(pending.changes()),
        "pending_actor": pending.caller.actor_id,
        "pending_hidden": len(pending.changes(pending.elsewhere)),
        "omitted": {},
        "warnings": survey.warnings,
        "next_steps": [],
    }


def _add_opening(session: Session, survey: _Survey, briefing: Briefing, budget: Budget) -> None:
    workspace = session.workspace
    frozen = [
        {**each.as_json(), "reason": excerpt(each.reason, 300)}
        for each in freezes.in_force(workspace, survey.scope)
    ]
    briefing["freezes"] = budget.take("freezes", frozen, _as_it_is, least=3)
    pinned = [pair for pair in survey.present if pair[1].described.get("fact", {}).get("pinned")]
    briefing["pinned_facts"] = budget.take("pinned_facts", pinned, _pinned, share=0.5, least=1)
    held = held_back.waiting(workspace.library, survey.scope)
    briefing["held_back"] = budget.take("held_back", held, held_back.Held.as_json, share=0.2, least=1)
    first = pending_entries(workspace, survey.pending.stale, _MOST_PENDING)
    briefing["pending"] = budget.take("pending", first, _shortened, share=0.5, least=1)
    budget.omit("pending", briefing["pending_count"] - _MOST_PENDING)


def _add_retractions(
    session: Session, survey: _Survey, found: Sorted, briefing: Briefing, budget: Budget
) -> None:
    shown = budget.take(
        "retractions", found.real, partial(retractions.retraction, survey.period, survey.screen), least=1
    )
    try:
        with proof.using_unchecked_rows(session.workspace.library):
            outdated = retractions.outdated_by(session.workspace, survey.scope, found.real)
            shown += budget.take("retractions", outdated, partial(retractions.of_note, survey.screen))
    except StoreDamaged:
        survey.period.fail(proof.ROW_DIFFERS, None)
    briefing["retractions"] = shown


def _add_format_edits(
    survey: _Survey, found: Sorted, briefing: Briefing, budget: Budget, include_format_only: bool
) -> None:
    if include_format_only:
        as_format = partial(retractions.retraction, survey.period, survey.screen, format_only=True)
        more = budget.take("retractions", found.reformatted, as_format)
        briefing["retractions"] = [*(briefing["retractions"] or ()), *more]
    harmless = [*found.reformatted, *found.respaced]
    edits = budget.take(
        "format_only_edits",
        harmless,
        partial(retractions.format_edit, survey.period, survey.screen),
        share=0.25,
    )
    budget.spend(edits)  # They are there twice, the second time under their old name.
    briefing["format_only_edits"] = briefing["cosmetic_edits"] = edits


def _drifts(session: Session, survey: _Survey, budget: Budget) -> list[SourceDrift]:
    """Of stored documents that came from a file: those that have drifted first."""
    workspace = session.workspace
    stored = (document for _, document in survey.present if document.state == documents.STORED)
    origins = [(document, origin) for document in stored if (origin := drift.origin_of(workspace, document))]
    origins.sort(key=lambda pair: pair[1].is_unchanged)
    budget.omit("source_drift", len(origins) - _MOST_BOUND)
    found = filter(None, (drift.of(workspace, document) for document, _ in origins[:_MOST_BOUND]))
    return sorted(found, key=lambda each: not drift.has_drifted(each))


def _delta(survey: _Survey, budget: Budget) -> Delta:
    period = survey.period
    telling = [each for each in reversed(period.here) if not changes.is_routine(each)]
    entries = budget.take("events", telling, partial(changes.entry, survey.screen), share=0.8)
    rest = changes.rollups([*filter(changes.is_routine, period.here), *telling[len(entries) :]])
    budget.omit("events", period.unexamined)
    total = len(period.here) + period.unexamined
    return {
        "from_seq": survey.start.seqs[-1],
        "to_seq": survey.heads[-1].seq,
        "events_since": total,
        "by_type": changes.by_type(period.here),
        "entries": [*reversed(entries), *rest],
        "coverage": {
            "total_events_in": total,
            "enumerated": len(entries),
            "rolled_up": total - len(entries),
            "rollup_groups": len(rest),
            "demoted_by_budget": len(telling) - len(entries),
            "truncated": len(entries) < len(telling) or period.unexamined > 0,
            "estimated_tokens": 0,
        },
    }


def _add_digest(session: Session, survey: _Survey, briefing: Briefing, budget: Budget) -> None:
    live = {store: catalog.live_block_counts(store) for store in session.workspace.stores}
    recent = [document for _, document in survey.present[:10]]
    briefing["digest"] = {
        "genesis_hash": schema.GENESIS,
        "documents": len(survey.present),
        "live_blocks": sum(live[store].get(document.doc_id, 0) for store, document in survey.present),
        "checkpoints": catalog.checkpoint_count(session.workspace.library),
        "recent_documents": budget.take("recent_documents", recent, _recent),
    }


def _keep_cursor(session: Session, briefing: Briefing) -> None:
    try:
        cursors.keep(session, briefing["cursor"])
    except KronicleError:
        briefing["recovery"]["reason"] = (
            f"{briefing['recovery']['reason'] or ''} This briefing could not be recorded: keep its cursor.".strip()
        )


def _anchor(store: Store, head: Head) -> dict[str, Any] | None:
    known = anchors.remembered(store)
    if not known:
        return None
    last = known[-1]
    return {
        "anchor_id": last.anchor_id,
        "from_seq": last.checkpoint.from_seq,
        "to_seq": last.checkpoint.to_seq,
        "received_at": last.received_at,
        "status": "anchored",
        "events_since": max(0, head.seq - last.checkpoint.to_seq),
    }


def _pinned(pair: tuple[Store, Document]) -> PinnedFact:
    store, document = pair
    return {
        **stored_facts.fact_of(document),
        "text": excerpt(documents.text_at(store, document.seq).strip(), 1000),
    }


def _shortened(entry: dict[str, Any]) -> dict[str, Any]:
    old, new = entry["old_text"], entry["new_text"]
    diff = word_diff(old or "", new or "", 400)
    return {**entry, "old_text": old and excerpt(old), "new_text": new and excerpt(new), "diff": diff}


def _recent(document: Document) -> RecentDocument:
    return {
        "slug": document.slug,
        "title": excerpt(document.title),
        "revision": document.revision,
        "updated_at": document.updated_at,
    }


def _as_it_is(value: Any) -> Any:
    return value


def next_steps(briefing: Briefing, events: int) -> list[str]:
    """`events` is how many there have been since the cursor. Only when nothing is amiss does it say to go on."""
    integrity, recovery = briefing["integrity"], briefing["recovery"]
    drifted = any(map(drift.has_drifted, briefing["source_drift"] or ()))
    steps = {
        "Stop: the ledger is damaged. Run `kronicle verify-chain`.": bool(integrity and not integrity["ok"]),
        "Read what is pending: `kronicle read --pending`, or read_document.": briefing["pending_count"] > 0,
        "A freeze is on: wait, or ask whoever set it.": bool(briefing["freezes"]),
        "Mind the open blockers. `forget` closes one.": bool(
            briefing["work"] and briefing["work"]["blockers"]
        ),
        "Check the documents whose source files have changed.": drifted,
        "Recall what you rely on: documents have changed.": events > 0,
        "Heed the warnings: something could not be checked.": bool(briefing["warnings"]),
        "Pass this cursor next time.": not recovery["method"].startswith("presented"),
    }
    return [step for step, applies in steps.items() if applies] or [
        "Nothing changed and nothing is pending: proceed."
    ]
