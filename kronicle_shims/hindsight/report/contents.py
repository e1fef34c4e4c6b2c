"""What goes into the page for an incident or a weekly review."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from kronicle_shims.gate.decide import Outcome
from kronicle_shims.hindsight import timeline, why
from kronicle_shims.hindsight.revisions import FirstSeen
from kronicle_shims.hindsight.snapshot import Snapshot
from kronicle_shims.hindsight.timeline import Timeline, TimelineEntry, Window
from kronicle_shims.hindsight.why import Explanation
from kronicle_shims.ledger.decisions import Decision

_MOST_ENTRIES = 1000
_MOST_REFUSALS = 200


@dataclass
class ReportContents:
    """The lists are cut, each by itself, so that routine entries crowd out no refusal. `counts` are whole.

    `refusals` has the warnings too: what would have been refused in deny mode.
    """

    window: Window
    timeline: Timeline
    overrides: Timeline
    notices: list[str]
    refusals: list[Explanation] = field(default_factory=list)
    unchecked: list[TimelineEntry] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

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
    refused: list[Decision] = []
    for entry in timeline.decided(snapshot, window):
        report.counts["decisions"] += 1
        if entry.what == timeline.RAN_UNCHECKED:
            report.counts["unchecked"] += 1
            if len(report.unchecked) < _MOST_ENTRIES:
                report.unchecked.append(entry)
        elif entry.decision and why.was_stopped(entry.decision):
            report.counts["warnings" if entry.decision.decision == Outcome.WARN else "refusals"] += 1
            if len(refused) < _MOST_REFUSALS:
                refused.append(entry.decision)
    report.unchecked.reverse()
    report.refusals = _explained(snapshot, refused)[::-1]
    return report


def _explained(snapshot: Snapshot, refused: list[Decision]) -> list[Explanation]:
    """`refused` is newest first, as the log is, so one pass finds what followed each."""
    waiting, found = {decision.id for decision in refused}, []
    later: dict[str, list[Decision]] = defaultdict(list)
    for decision in snapshot.decisions():
        if not waiting:
            break
        if decision.id in waiting:
            waiting.remove(decision.id)
            found.append(why.explain(snapshot, decision, later[decision.actor_id][::-1]))
        later[decision.actor_id].append(decision)
    return found
