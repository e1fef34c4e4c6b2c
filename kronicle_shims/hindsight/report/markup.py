"""HTML that is safe by construction: every `str` is masked and escaped, and only `tag` makes markup."""

import html
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from kronicle_shims.gate.change import Change
from kronicle_shims.secrets.masking import mask
from kronicle_shims.text.diff import CUT, shorten
from kronicle_shims.text.display import escape_controls, safe
from kronicle_shims.text.words import differences

_CONTEXT = 120
_LONGEST_SIDE = 1500
_MOST_DIFFERENCES = 40


@dataclass(frozen=True)
class Html:
    source: str


Content = Html | str | None | Iterable["Content"]


def tag(name: str, css: str = "", *content: Content, **attributes: str) -> Html:
    named = {"class": css, **attributes}
    written = "".join(f' {key}="{html.escape(safe(value))}"' for key, value in named.items() if value)
    return Html(f"<{name}{written}>{render(content)}</{name}>")


def render(content: Content) -> str:
    if isinstance(content, Html):
        return content.source
    if isinstance(content, str):
        return html.escape(safe(content))
    return "".join(map(render, content or ()))


def table(head: Sequence[str], rows: Sequence[Sequence[Content] | Html]) -> list[Html]:
    """Nothing, if there are no rows. A row is its cells, or is made already."""
    top = tag("thead", "", tag("tr", "", (tag("th", "", name) for name in head))) if head else None
    body = (row if isinstance(row, Html) else tag("tr", "", (tag("td", "", c) for c in row)) for row in rows)
    return [tag("table", "", top, tag("tbody", "", body))] if rows else []


def diff(change: Change) -> Html:
    """Built from the two texts, not from the gate's marked-up diff, whose markers a document may contain."""
    return tag("pre", "diff", _pieces(mask(change.old_text or ""), mask(change.new_text or "")))


def _pieces(old: str, new: str) -> Iterator[Html]:
    if not (old and new):
        yield from _marked(old, new)
        return
    done, found = 0, differences(old, new)
    for difference in islice(found, _MOST_DIFFERENCES):
        yield _text(_elided(new[done : difference.at]))
        yield from _marked(difference.removed, difference.added)
        done = difference.at + len(difference.added)
    yield _text(_elided(new[done:]) if next(found, None) is None else f" {CUT} [cut: more differences]")


def _marked(removed: str, added: str) -> Iterator[Html]:
    for name, text in (("del", removed), ("ins", added)):
        if text:
            visible = text if text.strip() else text.replace("\n", "↵\n")
            yield tag(name, "", _text(shorten(visible, _LONGEST_SIDE)))


def _elided(text: str) -> str:
    return text if len(text) <= 2 * _CONTEXT + 3 else f"{text[:_CONTEXT]} {CUT} {text[-_CONTEXT:]}"


def _text(masked: str) -> Html:
    """Masking a piece again could take half of a marker for a secret."""
    return Html(html.escape(escape_controls(masked)))
