"""Clearing what is pending by reading it, a page at a time: `read --pending`."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from kronicle_shims.front import calls, hosts, identity
from kronicle_shims.gate.causes.unread import RequiredReads
from kronicle_shims.gate.change import What
from kronicle_shims.gate.findings import Excerpt, Pending, Stale
from kronicle_shims.gate.refusal import label
from kronicle_shims.ledger import lookup
from kronicle_shims.ledger.lookup import Opened
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.display import safe

PAGE_BYTES = 7500
MAY_BE_CUT = (
    "your host may not show you all of this, so it clears only what is known to have reached you. "
    "If a change is still pending, read it with {}."
)
_WORTH_STARTING = 1500  # With less room than this, the next document waits for the next call.


class PendingPage(NamedTuple):
    """A section for each read that it moves, and the number of changes that did not fit."""

    sections: tuple[Excerpt, ...] = ()
    remaining: int = 0

    @property
    def text(self) -> str:
        return _joined(self.sections)


def next_page(pending: Pending, cwd: str, budget: int = PAGE_BYTES) -> PendingPage:
    """Records nothing. Call `record` once the text has been delivered."""
    sections: list[Excerpt] = []
    waiting: list[Stale] = []
    rooms: dict[str, list[tuple[int, str]]] = {}  # By slug: the room that each section had, and its text.
    remaining = 0
    for stale in (*pending.stale, *pending.advisory):
        if stale.reader.owner != pending.caller.actor_id:
            continue
        room = budget - len(_joined(sections).encode())
        if twin := _shown_already(stale, cwd, rooms.get(stale.origin.slug, [])):
            sections.append(twin)
        elif sections and room < _WORTH_STARTING:
            waiting.append(stale)
        else:
            sections.append(section := _section(stale, cwd, room))
            rooms.setdefault(stale.origin.slug, []).append((room, section.text))
            remaining += section.remaining
    return PendingPage(tuple(sections), remaining + len(pending.changes(waiting)))


def record(workspace: Workspace, sections: Sequence[Excerpt], via: str = "read --pending") -> None:
    for section in sections:
        section.record(workspace, via)


def fits(workspace: Workspace, actor: str, size: int) -> bool:
    """Whether an output of so many bytes is sure to reach the actor whole. Hosts cut long ones."""
    call = calls.latest(workspace.data_dir, actor)
    if call and call.cap >= 0:
        return size <= call.cap
    host = identity.host_of(actor, os.environ, workspace.data_dir)
    return not host or size <= hosts.cap(host)


def is_diverted(workspace: Workspace, actor: str) -> bool:
    """Whether a hook saw that this read's line may hide some of it. The next hook then records what came out."""
    call = calls.latest(workspace.data_dir, actor)
    return bool(call and call.is_running and call.diverts_read)


def record_whole(
    workspace: Workspace, actor: str, opened: Sequence[Opened], via: str, *, is_sure: bool
) -> None:
    """A text that may have been cut is guarded and clears nothing. A hook adds the part that it sees shown."""
    required = RequiredReads(workspace.local, actor)
    kept = [item for item in opened if is_sure or not (item.path and required.must_read(item.path))]
    lookup.record(actor, kept, via=via if is_sure else f"{via}, perhaps cut", is_sure=is_sure)


def _section(stale: Stale, cwd: str, room: int) -> Excerpt:
    title = _title(stale, cwd)
    shown = stale.remedy.show(stale, room - len(title.encode()) - 1)
    return shown._replace(text=title + shown.text)


def _shown_already(stale: Stale, cwd: str, earlier: list[tuple[int, str]]) -> Excerpt | None:
    """Several readers, or several names of one file, may be behind on just the same."""
    for room, text in earlier:
        title, _, body = text.partition("\n")
        shown = stale.remedy.show(stale, room - len(title.encode()) - 2)
        # The loss of each name is news of its own.
        if shown.text == body and (
            stale.changes[0].what is not What.MISSING or text.startswith(_title(stale, cwd))
        ):
            return shown._replace(text=text)
    return None


def _title(stale: Stale, cwd: str) -> str:
    note = f" ({stale.origin.note})" if stale.origin.note else ""
    return safe(f"==> {label(stale.origin, cwd)}{note} <==").replace("\n", " ") + "\n"


def _joined(sections: Sequence[Excerpt]) -> str:
    return "\n".join(dict.fromkeys(section.text for section in sections))
