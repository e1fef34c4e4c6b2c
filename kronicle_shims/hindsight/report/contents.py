"""What goes into the page for an incident or a weekly review."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from kronicle_shims.gate.decide import Outcome
from kronicle_shims.hindsight import timeline, why
from kronicle_shims.hindsight.first_seen import Sightings
from kronicle_shims.hindsight.snapshot import Archive
from kronicle_shims.hindsight.timeline import Entry, Timeline, Window
from kronicle_shims.hindsight.why import Explanation
from kronicle_shims.ledger.decisions import Decision

_MOST_ENTRIES = 1000
_MOST_REFUSALS = 200


@dataclass
class Report:
    """The lists are cut, each by itself, so that routine entries crowd out no refusal. `counts` are whole.

    `refusals` has the warnings too: what would have been refused in deny mode.
    """

    window: Window
    timeline: Timeline
    overrides: Timeline
    notices: list[str]
    refusals: list[Explanation] = field(default_factory=list)
    unchecked: list[Entry] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def as_json(self) -> dict[str, object]:
        counts = {name: self.counts[name] for name in ("decisions", "refusals", "warnings", "unchecked")}
        return {**counts, "overrides": len(self.overrides.entries), "notices": self.notices}


def gather(archive: Archive, window: Window) -> Report:
    report = Report(
        window,
        timeline.timeline(archive, window, Sightings(archive.decisions()), _MOST_ENTRIES),
        timeline.overrides(archive, window, _MOST_ENTRIES),
        archive.notices,
    )
    refused: list[Decision] = []
    for entry in timeline.decided(archive, window):
        report.counts["decisions"] += 1
        if entry.what == timeline.RAN_UNCHECKED:
            report.counts["unchecked"] += 1
            report.unchecked += [entry] * (len(report.unchecked) < _MOST_ENTRIES)
        elif entry.decision and why.was_stopped(entry.decision):
            report.counts["warnings" if entry.decision.decision == Outcome.WARN else "refusals"] += 1
            refused += [entry.decision] * (len(refused) < _MOST_REFUSALS)
    report.unchecked.reverse()
    report.refusals = _explained(archive, refused)[::-1]
    return report


def _explained(archive: Archive, refused: list[Decision]) -> list[Explanation]:
    """`refused` is newest first, as the log is, so one pass finds what followed each."""
    waiting, found = {decision.id for decision in refused}, []
    later: dict[str, list[Decision]] = defaultdict(list)
    for decision in archive.decisions():
        if not waiting:
            break
        if decision.id in waiting:
            waiting.remove(decision.id)
            found.append(why.explain(archive, decision, later[decision.actor_id][::-1]))
        later[decision.actor_id].append(decision)
    return found
