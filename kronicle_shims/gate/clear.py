"""`read --pending`: the changed sections as they are now, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kronicle_shims.front.secrets.masking import mask
from kronicle_shims.gate import advance
from kronicle_shims.gate import change as causes
from kronicle_shims.gate.change import Stale
from kronicle_shims.gate.pending import Pending
from kronicle_shims.gate.refusal import label
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text import viewcode
from kronicle_shims.text.display import escape_controls
from kronicle_shims.text.paging import next_page
from kronicle_shims.text.view import View

PAGE_BYTES = 7500
_PAGED = (causes.CHANGED, causes.UNREAD, causes.UPSTREAM)
_WORTH_STARTING = 1500  # With less room than this, the next document waits for the next call.


@dataclass
class Section:
    """What is shown of one document, and the view that its reader has afterwards."""

    stale: Stale
    text: str
    view: View


@dataclass
class CatchUp:
    sections: list[Section] = field(default_factory=list)
    remaining: int = 0

    @property
    def text(self) -> str:
        return "\n".join(dict.fromkeys(section.text for section in self.sections))


def next_reading(pending: Pending, cwd: str, budget: int = PAGE_BYTES) -> CatchUp:
    """Records nothing. Call `record` once the text has been delivered."""
    reading = CatchUp()
    waiting = []
    paged: dict[tuple[str, str, str], Section] = {}
    for stale in (*pending.stale, *pending.advisory):
        if stale.reader.owner != pending.caller.actor_id:
            continue
        room = budget - len(reading.text.encode())
        # Several readers, or several names of one file, may be behind on just the same.
        key = (stale.slug, stale.text, viewcode.encode(stale.view, stale.current))
        if stale.cause in _PAGED and key in paged:
            reading.sections.append(replace(paged[key], stale=stale))
        elif reading.sections and room < _WORTH_STARTING:
            waiting.append(stale)
        else:
            section, remaining = _section(stale, cwd, room)
            reading.sections.append(section)
            reading.remaining += remaining
            if stale.cause in _PAGED:
                paged[key] = section
    reading.remaining += len(pending.changes(waiting))
    return reading


def record(workspace: Workspace, sections: Sequence[Section], via: str = "read --pending") -> None:
    for section in sections:
        advance.record(workspace, section.stale, section.view, via)


def _section(stale: Stale, cwd: str, room: int) -> tuple[Section, int]:
    title = _served(f"==> {label(stale, cwd)}{f' ({stale.note})' if stale.note else ''} <==").replace(
        "\n", " "
    )
    if stale.cause == causes.GONE:
        return Section(stale, f"{title}\nDo not rely on what it said.\n", stale.view), 0
    if stale.cause == causes.DERIVED:
        return _derived(stale, title, room)
    # Escapes and masks can be longer than what they stand for, so a page may need a second, smaller try.
    budget = room = room - len(title.encode()) - 2
    while True:
        page = next_page(stale.view, stale.current, stale.markdown, budget)
        text = _served(page.text).rstrip("\n")
        if len(text.encode()) <= room + 200 or budget < 500:
            return Section(stale, f"{title}\n{text}\n", page.view), page.remaining
        budget //= 2


def _derived(stale: Stale, title: str, room: int) -> tuple[Section, int]:
    text, shown = f"{title}\n", 0
    for change in stale.changes:
        now = (
            "The source is gone."
            if change.new_text is None
            else f"The source now says:\n{change.new_text[:1000]}"
        )
        entry = _served(f"Derived from: {change.diff(400)}\n{now}\n")
        if shown and len((text + entry).encode()) > room:
            break
        text, shown = text + entry, shown + 1
    stale.marks = stale.marks[:shown]
    return Section(stale, text, stale.view), len(stale.changes) - shown


def _served(text: str) -> str:
    return escape_controls(mask(text))
