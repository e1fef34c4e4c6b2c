"""Cursors name a place in the chain. An actor's last one is kept for it, for when it has lost its own."""

import re
from dataclasses import dataclass
from typing import Literal

from kronicle_shims import times
from kronicle_shims.hashing import seal
from kronicle_shims.ledger import events, history
from kronicle_shims.ledger.events import Head
from kronicle_shims.ledger.readers import actors
from kronicle_shims.memory.answers import TypedDict
from kronicle_shims.memory.session import Session
from kronicle_shims.store.workspace import Workspace

_PLACE = r"[0-9]{1,15}-[0-9a-f]{8,16}"
_COMPACT = "sxt1c"  # kronicle-lite's clients take nothing else for a compact cursor.
_CURSOR = re.compile(rf"(?:c1\.(?P<at>[0-9]{{1,13}})\.|{_COMPACT}\.)?(?P<places>{_PLACE}(?:\.{_PLACE})?)")
_MANY_EVENTS = 100
_LONG_SECONDS = 4 * 3600
_NOTE = "briefed"
_PROJECTS_KEPT = 4  # Every check loads an actor's notes.


class Recovery(TypedDict):
    method: Literal["presented", "presented_compact", "flight_recorder", "genesis"]
    from_seq: int
    reason: str | None
    cursor_error: str | None
    cursor_issued_at: str | None


class DriftBanner(TypedDict):
    surfaced: bool
    events_since_last_orient: int | None
    seconds_since_last_orient: int | None
    line: str | None


class Advisory(TypedDict):
    advisory: bool
    events_since_last_orient: int | None
    seconds_since_last_orient: int | None
    line: str | None


@dataclass
class Start:
    """Where a briefing starts: after `seqs`, one for each store. `at` is when the cursor was issued, or 0."""

    seqs: list[int]
    at: int
    recovery: Recovery


def write(heads: list[Head], at: int) -> str:
    return f"c1.{at}." + ".".join(f"{head.seq}-{head.hash[:16]}" for head in heads)


def write_compact(heads: list[Head]) -> str:
    return ".".join([_COMPACT, *(f"{head.seq}-{head.hash[:8]}" for head in heads)])


def issued_at(cursor: str | None) -> int:
    match = _CURSOR.fullmatch((cursor or "").strip())
    return int(match["at"] or 0) if match else 0


def resolve(session: Session, cursor: str | None) -> Start:
    """Never fails: it falls back on the actor's last briefing in this project, and then on the beginning."""
    workspace = session.workspace
    seqs, error = _places(workspace, cursor) if cursor else (None, None)
    at = issued_at(cursor)
    recovery: Recovery = {
        "method": "presented" if at else "presented_compact",
        "from_seq": 0,
        "reason": None,
        "cursor_error": error,
        "cursor_issued_at": None,
    }
    if seqs is None:
        last = _last(session).get(_project(session), "")
        seqs, _ = _places(workspace, last)
        at = issued_at(last) if seqs else 0
        recovery["method"] = "flight_recorder" if seqs else "genesis"
        why = f"The cursor cannot be used ({error})" if error else "No cursor was given"
        recovery["reason"] = (
            f"{why}, so this starts from {'your last briefing' if seqs else 'the beginning'}."
        )
        seqs = seqs or [0] * len(workspace.stores)
    recovery["from_seq"], recovery["cursor_issued_at"] = seqs[-1], times.iso(at) if at else None
    return Start(seqs, at, recovery)


def keep(session: Session, cursor: str) -> None:
    store, project = session.workspace.local, _project(session)
    with store.writing(2.0):
        others = [(key, kept) for key, kept in _last(session).items() if key != project]
        actor = actors.get(store, session.actor)
        actor.set_note(_NOTE, dict([*others, (project, cursor)][-_PROJECTS_KEPT:]))
        actor.active_at = times.now()
        actors.save(store, actor)


def banner(start: Start, heads: list[Head]) -> DriftBanner:
    has_oriented = start.recovery["method"] != "genesis"
    count = sum(head.seq for head in heads) - sum(start.seqs) if has_oriented else None
    seconds = max(0, times.now() - start.at) // times.SECOND if start.at else None
    is_long = (count or 0) >= _MANY_EVENTS or (seconds or 0) >= _LONG_SECONDS
    when = f" {times.ago(start.at)}," if start.at else ""
    line = f"You last oriented{when} {count or 0:,} events back. What you remember may be out of date."
    return {
        "surfaced": is_long,
        "events_since_last_orient": count,
        "seconds_since_last_orient": seconds,
        "line": line if is_long else None,
    }


def advisory(drift: DriftBanner) -> Advisory:
    return {
        "advisory": drift["surfaced"],
        "events_since_last_orient": drift["events_since_last_orient"],
        "seconds_since_last_orient": drift["seconds_since_last_orient"],
        "line": drift["line"] and f"{drift['line']} Orient before you write.",
    }


def write_advisory(session: Session, cursor: str | None) -> Advisory:
    start = resolve(session, cursor)
    drift = banner(start, [events.head(store) for store in session.workspace.stores])
    if start.recovery["method"] == "genesis":
        drift["surfaced"], drift["line"] = True, "You have not oriented in this project."
    return advisory(drift)


def _places(workspace: Workspace, cursor: str) -> tuple[list[int] | None, str | None]:
    """The seqs that it names, or else what is wrong with it."""
    match = _CURSOR.fullmatch(cursor.strip())
    if match is None:
        return None, "malformed"
    places = [(int(seq), start) for seq, start in (each.split("-") for each in match["places"].split("."))]
    if len(places) != len(workspace.stores):
        return None, "other_chain"
    for store, (seq, start) in zip(workspace.stores, places, strict=True):
        found = history.hash_at(store, seq)
        if found is None or not found.startswith(start):
            return None, "beyond_head" if found is None else "other_chain"
    return [seq for seq, _ in places], None


def _last(session: Session) -> dict[str, str]:
    return dict(actors.get(session.workspace.local, session.actor).note(_NOTE) or {})


def _project(session: Session) -> str:
    return seal(tuple(project.git_dir for project in session.scope.projects))[:8]
