"""The report as one HTML page. It has no script, and loads nothing."""

import os
from collections.abc import Iterator, Sequence

from kronicle_shims import times
from kronicle_shims.gate.change import Change
from kronicle_shims.gate.refusal import label
from kronicle_shims.hindsight import narration, timeline
from kronicle_shims.hindsight.report import markup, opening
from kronicle_shims.hindsight.report.contents import ReportContents
from kronicle_shims.hindsight.report.markup import Content, Html, tag
from kronicle_shims.hindsight.report.names import Names
from kronicle_shims.hindsight.timeline import TimelineEntry
from kronicle_shims.hindsight.why import Explanation
from kronicle_shims.shims.template import fill
from kronicle_shims.text.diff import shorten
from kronicle_shims.text.display import safe

_MOST_CHANGES = 20
_MOST_READS = 10
_MOST_UNFOLDED = 5
_TONES = {"refused": "bad", "warned": "warn", timeline.RAN_UNCHECKED: "warn", "allowed": "good"}


def render(report: ReportContents, cwd: str) -> bytes:
    counts, explained = report.counts, {found.decision.id for found in report.refusals}
    entries = (*report.timeline.entries, *report.overrides.entries, *report.unchecked)
    stopped = (actor for actors in report.causes.values() for actor in actors)
    names = Names([*(entry.actor for entry in entries), *stopped, *(actor for actor, _ in report.unguarded)])

    def listed(anchor: str, title: str, entries: list[TimelineEntry], is_cut: bool) -> Html:
        head = ("Time", "Session", "Project", "What", "Subject", "Detail")
        return _section(anchor, title, markup.table(head, list(_rows(entries, names, explained))), is_cut)

    body = [
        _header(report),
        opening.panels(report, names),
        _section(
            "refusals",
            "Refusals and warnings" if counts["warnings"] else "Refusals",
            [_refusal(found, report, names, cwd) for found in report.refusals],
            counts["refusals"] + counts["warnings"] > len(report.refusals),
        ),
        listed("overrides", "Overrides", report.overrides.entries, report.overrides.more),
        listed("unchecked", "Unchecked runs", report.unchecked, counts["unchecked"] > len(report.unchecked)),
        listed("timeline", "Timeline", report.timeline.entries, report.timeline.more),
    ]
    return fill("report.html", {"BODY": markup.render(body)}).encode(errors="backslashreplace")


def _header(report: ReportContents) -> Html:
    window, counts, now = report.window, report.counts, times.now()
    start = _moment(times.iso(window.since)) if window.since else "the first record"
    span = f"From {start} to {_moment(times.iso(min(window.until, now)))}. Times are UTC."
    figures = (
        ("timeline", "decision", counts["decisions"], ""),
        ("refusals", "refusal", counts["refusals"], "bad"),
        ("refusals", "warning", counts["warnings"], "warn"),
        ("overrides", "override", len(report.overrides.entries), "control"),
        ("unchecked", "unchecked run", counts["unchecked"], "warn"),
    )
    links = (
        tag(
            "a",
            tone if number else "",
            tag("b", "", f"{number:,}"),
            name,
            "" if number == 1 else "s",
            href=f"#{anchor}",
        )
        for anchor, name, number, tone in figures
    )
    return tag(
        "header",
        "",
        tag("h1", "", "kronicle report", window.actor and f": {window.actor}"),
        tag("p", "quiet", span),
        (tag("p", "notice", notice) for notice in report.notices),
        tag("nav", "", links),
    )


def _section(anchor: str, title: str, content: Sequence[Html], is_cut: bool) -> Html:
    cut = tag("p", "notice", "Earlier ones are left out. See them with --since, --at or --actor.")
    body = content or tag("p", "quiet", "None.")
    return tag("section", "", tag("h2", "", title), cut if is_cut else None, body, id=anchor)


def _rows(entries: list[TimelineEntry], names: Names, explained: set[str]) -> Iterator[list[Content] | Html]:
    day = ""
    for entry in entries:
        if entry.at[:10] != day:
            day = entry.at[:10]
            yield tag("tr", "day", tag("th", "", day, colspan="6"))
        decision, path = entry.decision, entry.document.path if entry.document else ""
        what = tag("b", _TONES.get(entry.what, entry.kind), entry.what)
        if decision and decision.id in explained:
            what = tag("a", "", what, href=f"#decision-{decision.id}")
        changes = entry.revision.changes if entry.revision and not entry.revision.is_first else []
        detail: Content = f"{decision.reason}, id {decision.id}" if decision else entry.detail
        if changes:
            diffs = [*map(markup.diff, changes[:3]), _cut("p", len(changes) - 3)]
            detail = tag("details", "", tag("summary", "", detail), diffs)
        subject = names.path(path) if path else names.within(entry.subject, entry.made_for)
        yield [
            entry.at[11:19],
            names.actor(entry.actor),
            names.project((decision.target or decision.cwd) if decision else os.path.dirname(path)),
            what,
            tag("code", "", shorten(safe(subject), 500)),
            detail,
        ]


def _refusal(found: Explanation, report: ReportContents, names: Names, cwd: str) -> Html:
    decision, changes = found.decision, found.changes
    what, folder = timeline.outcome(decision), decision.target or decision.cwd
    command = decision.command or "(any command)"
    causes = (
        names.path(cause.path) if cause.path else cause.label for cause in report.causes_of[decision.id]
    )
    summary = (
        tag("span", "quiet", _moment(decision.at)[5:16]),
        names.actor(decision.actor_id),
        names.project(folder),
        tag("span", "badge", what),
        tag("code", "clip", command),
        tag("span", "clip", ", ".join(causes)),
        tag("span", "quiet", opening.clearing(found)),
    )
    about = (decision.actor_id, _moment(decision.at), folder, decision.reason, f"kronicle why {decision.id}")
    # A link to what is inside a folded element unfolds it.
    inside = tag(
        "article",
        "",
        tag("code", "", command),
        tag("p", "quiet", " · ".join(filter(None, about))),
        (_change(change, cwd) for change in changes[:_MOST_CHANGES]),
        _cut("p", len(changes) - _MOST_CHANGES),
        tag("dl", "", _facts(found)),
        tag("p", "notice", narration.MISMATCH) if found.matches is False else None,
        id=f"decision-{decision.id}",
    )
    is_open = len(report.refusals) <= _MOST_UNFOLDED or found.matches is False
    tone = _TONES.get(what, "")
    return tag("details", tone, tag("summary", "", summary), inside, open="open" if is_open else "")


def _facts(found: Explanation) -> Iterator[Content]:
    decision = found.decision
    involved = [known for known in found.known if known.replayed.changes or known.replayed.problem]
    facts = {
        "Had read": [narration.reading(known, decision) for known in involved],
        "Changed": [f"{known.label}: {narration.since(known, decision)}" for known in involved],
        "Afterwards": [obstacle.describe() for obstacle in found.obstacles],
        "Recomputed": [narration.verdict(found)],
    }
    for name, lines in facts.items():
        if lines:
            yield [tag("dt", "", name), *(tag("dd", "", line) for line in lines[:_MOST_READS])]
            yield _cut("dd", len(lines) - _MOST_READS)


def _cut(element: str, more: int) -> Html | None:
    return tag(element, "quiet", f"[cut: {more:,} more]") if more > 0 else None


def _change(change: Change, cwd: str) -> Html:
    place = " › ".join([label(change.origin, cwd), *change.heading_path])
    return tag("figure", "", tag("figcaption", "", f"{place} ({change.what})"), markup.diff(change))


def _moment(at: str) -> str:
    return at[:19].replace("T", " ")
