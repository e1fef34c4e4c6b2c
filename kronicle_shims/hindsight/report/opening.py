"""The top of the page: what a weekly review asks."""

import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from statistics import median

from kronicle_shims import times
from kronicle_shims.hindsight.report.contents import Cause, ReportContents
from kronicle_shims.hindsight.report.markup import Content, Html, table, tag
from kronicle_shims.hindsight.report.names import Names
from kronicle_shims.hindsight.why import Explanation, Obstacle
from kronicle_shims.text.moments import parse_moment

_MOST_DAYS, _MOST_ROWS = 14, 10
_BOUNDS = (times.MINUTE, 10 * times.MINUTE, times.HOUR, times.DAY)
_SPANS = ("under a minute", "1 to 10 minutes", "10 to 60 minutes", "1 to 24 hours", "a day or more")
_OPEN, _UNKNOWN = "not cleared", "not known"


def panels(report: ReportContents, names: Names) -> Html:
    stopped = "Refusals and warnings" if report.counts["warnings"] else "Refusals"
    is_cut = sum(report.days.values()) > len(report.refusals)
    newest = f", of the newest {len(report.refusals)}" if is_cut else ""
    parts = {
        "days": (f"{stopped} by day", _days(report)),
        "causes": (f"What caused them, and the time to clear{newest}", _causes(report, names)),
        "waits": (f"Time to clear{newest}", _waits(report.refusals)),
        "unguarded": ("Who ran unguarded or unchecked", _unguarded(report, names)),
    }
    sections = (
        tag("section", "", tag("h2", "", title), body or tag("p", "quiet", "None."), id=anchor)
        for anchor, (title, body) in parts.items()
    )
    return tag("div", "opening", sections)


def clearing(found: Explanation) -> str:
    wait = _wait(found, found.obstacles)
    return {_OPEN: _OPEN, _UNKNOWN: ""}[wait] if isinstance(wait, str) else f"cleared in {_span(wait)}"


def _wait(found: Explanation, obstacles: Sequence[Obstacle]) -> int | str:
    """Until the last of them was cleared, or else why there is no such time."""
    if any(obstacle.cleared_by is None for obstacle in obstacles):
        return _OPEN
    ends = [(obstacle.cleared_by and obstacle.cleared_by.at) or "" for obstacle in obstacles]
    if not (ends and all(ends)):
        return _UNKNOWN
    return max(0, parse_moment(max(ends)) - parse_moment(found.decision.at))


def _span(length: float) -> str:
    unit = next((unit for unit in "dhm" if length >= 2 * times.UNITS[unit]), "s")
    return f"{round(length / times.UNITS[unit])}{unit}"


def _bars(numbers: dict[str, int]) -> list[Html]:
    most = max(numbers.values(), default=0)
    rows: list[list[Content]] = [
        [name, f"{number:,}", tag("div", "bar", style=f"width: {100 * number / most:.1f}%")]
        for name, number in numbers.items()
    ]
    return [tag("div", "bars", table((), rows))] if most else []


def _days(report: ReportContents) -> list[Html]:
    """A day without any is shown too, unless that would crowd out one that had some."""
    days = sorted(map(date.fromisoformat, report.days))
    if days and (length := (days[-1] - days[0]).days + 1) <= _MOST_DAYS:
        days = [days[0] + timedelta(number) for number in range(length)]
    earlier = sum(report.days[str(day)] for day in days[:-_MOST_DAYS])
    shown = {f"{day:%a} {day}": report.days[str(day)] for day in days[-_MOST_DAYS:]}
    return _bars({"earlier": earlier, **shown} if earlier else shown)


def _waits(refusals: list[Explanation]) -> list[Html]:
    waits = (_wait(found, found.obstacles) for found in refusals)
    spans = Counter(wait if isinstance(wait, str) else _SPANS[bisect_right(_BOUNDS, wait)] for wait in waits)
    return _bars({name: spans[name] for name in (*_SPANS, _OPEN, _UNKNOWN) if spans[name]})


def _causes(report: ReportContents, names: Names) -> list[Html]:
    waits: dict[Cause, list[int | str]] = defaultdict(list)
    for found in report.refusals:
        for cause in report.causes_of[found.decision.id]:
            own = [obstacle for obstacle in found.obstacles if obstacle.what == cause.label]
            waits[cause].append(_wait(found, own or found.obstacles))

    def row(cause: Cause, actors: Counter[str]) -> Iterator[Content]:
        lengths = [wait for wait in waits[cause] if isinstance(wait, int)]
        yield tag("code", "", names.path(cause.path)) if cause.path else cause.label
        yield names.project(os.path.dirname(cause.path))
        yield from (f"{actors.total():,}", f"{len(actors):,}")
        yield from (_span(pick) for pick in (median(lengths), max(lengths))) if lengths else ("", "")
        yield str(waits[cause].count(_OPEN) or "")

    ranked = sorted(report.causes.items(), key=lambda item: -item[1].total())
    head = ("Document or cause", "Project", "Times", "Sessions", "Median", "Longest", "Not cleared")
    return _top(head, [list(row(*item)) for item in ranked])


def _unguarded(report: ReportContents, names: Names) -> list[Html]:
    ranked = sorted(report.unguarded.items(), key=lambda item: -len(item[1]))
    rows: list[list[Content]] = [
        [
            names.actor(actor),
            names.project(runs[0].target or runs[0].cwd),
            f"{len(runs):,}",
            why,
            tag("code", "clip", runs[0].command, title=runs[0].command),
        ]
        for (actor, why), runs in ranked
    ]
    return _top(("Session", "Project", "Runs", "Why", "Last command"), rows)


def _top(head: Sequence[str], rows: list[list[Content]]) -> list[Html]:
    rest = table(head, rows[_MOST_ROWS:])
    more = [tag("details", "", tag("summary", "", f"{len(rows) - _MOST_ROWS:,} more"), rest)] if rest else []
    return table(head, rows[:_MOST_ROWS]) + more
