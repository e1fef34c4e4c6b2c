"""What goes into the page for an incident or a weekly review."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from kronicle_shims import times
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.hindsight import timeline, why
from kronicle_shims.hindsight.revisions import FirstSeen
from kronicle_shims.hindsight.snapshot import Snapshot
from kronicle_shims.hindsight.timeline import Timeline, TimelineEntry, Window
from kronicle_shims.hindsight.why import Explanation
from kronicle_shims.ledger import documents
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.text.moments import parse_moment

_MOST_ENTRIES = 1000
_MOST_REFUSALS = 200
_REASONS: dict[str, str] = {
    Reason.NO_READS: "unguarded: no reads",
    Reason.TIMED_OUT: "the check timed out",
    Reason.NOT_CHECKED: "the check failed",
    Reason.GONE: "the store was gone",
    Reason.DAMAGED: "the store was damaged",
    Reason.FROZEN: "a freeze",
    Reason.BAD_POLICY: "a mistake in .kronicle.toml",
    Reason.PENDING: "a document that the log does not name",
}


class Cause(NamedTuple):
    """A document, or another reason for a refusal. Only a file has a path."""

    label: str
    path: str = ""


@dataclass
class ReportContents:
    """The lists are cut, each by itself, so that routine entries crowd out no refusal. Tallies are whole.

    `refusals` has the warnings too: what would have been refused in deny mode.
    """

    window: Window
    timeline: Timeline
    overrides: Timeline
    notices: list[str]
    refusals: list[Explanation] = field(default_factory=list)
    unchecked: list[TimelineEntry] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    days: Counter[str] = field(default_factory=Counter)
    causes: dict[Cause, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # By actor.
    causes_of: dict[str, list[Cause]] = field(default_factory=dict)  # By a refusal's id.
    # By actor and reason, newest first.
    unguarded: dict[tuple[str, str], list[Decision]] = field(default_factory=lambda: defaultdict(list))

    def as_json(self) -> dict[str, object]:
        counts = {name: self.counts[name] for name in ("decisions", "refusals", "warnings", "unchecked")}
        return {**counts, "overrides": len(self.overrides.entries), "notices": self.notices}


def gather(snapshot: Snapshot, window: Window) -> ReportContents:
    report = ReportContents(
        window,
        timeline.timeline(snapshot, window, FirstSeen(snapshot.decisions()), _MOST_ENTRIES),
        timeline.overrides(snapshot, window, _MOST_ENTRIES),
        snapshot.notices,
    )

    @cache
    def document(slug: str, shared: bool) -> Cause:
        store = snapshot.store(shared)
        found = documents.by_slug(store, slug) if store else None
        return Cause(snapshot.label(found), found.path) if found else Cause(slug)

    refused: list[Decision] = []
    for entry, decision in ((e, e.decision) for e in timeline.decided(snapshot, window) if e.decision):
        report.counts["decisions"] += 1
        reason = _REASONS.get(decision.reason, decision.reason)
        if entry.what == timeline.RAN_UNCHECKED:
            report.counts["unchecked"] += 1
            report.unguarded[entry.actor, reason].append(decision)
            if len(report.unchecked) < _MOST_ENTRIES:
                report.unchecked.append(entry)
        elif why.was_stopped(decision):
            report.counts["warnings" if decision.decision == Outcome.WARN else "refusals"] += 1
            report.days[times.iso(parse_moment(decision.at))[:10]] += 1
            named = decision.blocked_by if decision.reason == Reason.PENDING else []
            causes = list(dict.fromkeys(document(slug, bool(shared)) for _, slug, shared, *_ in named))
            report.causes_of[decision.id] = causes or [Cause(reason)]
            for cause in report.causes_of[decision.id]:
                report.causes[cause][entry.actor] += 1
            if len(refused) < _MOST_REFUSALS:
                refused.append(decision)
        elif decision.reason == Reason.NO_READS:
            report.unguarded[entry.actor, reason].append(decision)
    report.unchecked.reverse()
    report.refusals = _explained(snapshot, refused)[::-1]
    return report


def _explained(snapshot: Snapshot, refused: list[Decision]) -> list[Explanation]:
    """`refused` is newest first, as the log is, so one pass finds what followed each."""
    waiting, found = {decision.id: decision for decision in refused}, []
    later: dict[str, list[Decision]] = defaultdict(list)
    for decision in snapshot.decisions():
        if not waiting:
            break
        if decision.id in waiting:
            found.append(why.explain(snapshot, waiting.pop(decision.id), later[decision.actor_id][::-1]))
        later[decision.actor_id].append(decision)
    return found
