"""The report as one HTML page. It has no script, and loads nothing."""

from collections.abc import Iterator, Sequence

from kronicle_shims import times
from kronicle_shims.gate.change import Change
from kronicle_shims.gate.refusal import label
from kronicle_shims.hindsight import narration, timeline
from kronicle_shims.hindsight.report import markup
from kronicle_shims.hindsight.report.contents import ReportContents
from kronicle_shims.hindsight.report.markup import Content, Html, tag
from kronicle_shims.hindsight.timeline import Timeline, TimelineEntry
from kronicle_shims.hindsight.why import Explanation
from kronicle_shims.ledger.tracked_files import DISK
from kronicle_shims.shims.template import fill
from kronicle_shims.text.diff import shorten
from kronicle_shims.text.display import safe

_MOST_CHANGES = 20
_MOST_READS = 10
_TONES = {"refused": "bad", "warned": "warn", timeline.RAN_UNCHECKED: "warn", "allowed": "good"}


def render(report: ReportContents, cwd: str) -> bytes:
    counts = report.counts
    body = [
        _header(report, cwd),
        _section("timeline", "Timeline", _lanes(report), report.timeline.more),
        _section(
            "refusals",
            "Refusals and warnings" if counts["warnings"] else "Refusals",
            [_refusal(found, cwd) for found in report.refusals],
            counts["refusals"] + counts["warnings"] > len(report.refusals),
        ),
        _section("overrides", "Overrides", _table(report.overrides.entries), report.overrides.more),
        _section(
            "unchecked",
            "Unchecked runs",
            _table(report.unchecked),
            counts["unchecked"] > len(report.unchecked),
        ),
    ]
    return fill("report.html", {"BODY": markup.render(body)}).encode(errors="backslashreplace")


def _header(report: ReportContents, cwd: str) -> Html:
    window, counts, now = report.window, report.counts, times.now()
    start = _moment(times.iso(window.since)) if window.since else "the first record"
    span = f"From {start} to {_moment(times.iso(min(window.until, now)))}. Times are UTC, and paths start in {cwd}."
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


def _lanes(report: ReportContents) -> list[Html]:
    entries = report.timeline.entries
    # What was found on disk comes first: it is what the others react to.
    lanes = sorted(dict.fromkeys(entry.actor for entry in entries), key=lambda actor: actor != DISK)
    names = [{DISK: "disk (author unknown)", "": "unknown actor"}.get(actor, actor) for actor in lanes]
    head = tag("tr", "", tag("th"), (tag("th", "lane", name, scope="col") for name in names))
    explained = {found.decision.id for found in report.refusals}
    table = tag(
        "table", "", tag("thead", "", head), tag("tbody", "", _rows(report.timeline, lanes, explained))
    )
    return [tag("div", "lanes", table, tabindex="0", style=f"--lanes: {len(lanes)}")] if entries else []


def _rows(found: Timeline, lanes: list[str], explained: set[str]) -> Iterator[Html]:
    day = ""
    for entry in found.entries:
        date, day = entry.at[:10] if entry.at[:10] != day else None, entry.at[:10]
        # One cell spans the empty lanes, or the page would grow with entries times actors.
        before = lanes.index(entry.actor)
        gaps = [tag("td", colspan=str(n)) if n else None for n in (before, len(lanes) - before - 1)]
        time = tag("th", "", date and tag("b", "", date), entry.at[11:19], scope="row")
        yield tag("tr", "", time, gaps[0], tag("td", "", _card(entry, explained)), gaps[1])


def _card(entry: TimelineEntry, explained: set[str]) -> Html:
    words: Content = [tag("b", "", entry.what), " ", tag("code", "", shorten(safe(entry.subject), 200))]
    if entry.decision and entry.decision.id in explained:
        words = tag("a", "", words, href=f"#decision-{entry.decision.id}")
    changes = entry.revision.changes if entry.revision and not entry.revision.is_first else []
    detail = tag("small", "", entry.detail)
    if changes:
        detail = tag(
            "details",
            "",
            tag("summary", "", detail),
            map(markup.diff, changes[:3]),
            _cut("p", len(changes) - 3),
        )
    return tag("div", f"card {_TONES.get(entry.what, entry.kind)}", words, detail)


def _refusal(found: Explanation, cwd: str) -> Html:
    decision, changes = found.decision, found.changes
    what = timeline.outcome(decision)
    about = (
        decision.actor_id or "unknown actor",
        _moment(decision.at),
        decision.target or decision.cwd,
        decision.reason,
        f"kronicle why {decision.id}",
    )
    return tag(
        "article",
        _TONES.get(what, ""),
        tag("h3", "", tag("span", "badge", what), tag("code", "", decision.command or "(any command)")),
        tag(
            "p",
            "quiet",
            " · ".join(filter(None, about)),
        ),
        (_change(change, cwd) for change in changes[:_MOST_CHANGES]),
        _cut("p", len(changes) - _MOST_CHANGES),
        tag("dl", "", _facts(found)),
        tag("p", "notice", narration.MISMATCH) if found.matches is False else None,
        id=f"decision-{decision.id}",
    )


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


def _table(entries: list[TimelineEntry]) -> list[Html]:
    head = tag("tr", "", (tag("th", "", name) for name in ("Time", "Who", "What", "", "Why")))
    rows = (
        tag(
            "tr",
            "",
            tag("td", "time", _moment(entry.at)),
            (tag("td", "", words) for words in (entry.actor or "unknown", entry.what)),
            tag("td", "", tag("code", "", entry.subject)),
            tag("td", "", entry.detail),
        )
        for entry in entries
    )
    return [tag("table", "list", tag("thead", "", head), tag("tbody", "", rows))] if entries else []


def _moment(at: str) -> str:
    return at[:19].replace("T", " ")
