"""The log of decisions, which `front/log.py` appends to.

A shared store gets a copy of each decision in a table.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from kronicle_shims import __version__, files, times
from kronicle_shims.front import jsonlite, log
from kronicle_shims.front.log import FOLDER
from kronicle_shims.hashing import seal
from kronicle_shims.ledger import retention
from kronicle_shims.store.base import Store

ALL = 1 << 62  # As a limit.
SAME, NO_FILE, NOT_COMPARED = "=", "", "?"  # What `compared` has in place of a hash.
EXCUSED = "~"  # So is this.
UNCHECKED = "unchecked.tsv"  # Written by the scripts themselves, when kronicle could not run.


class Decision:
    """Each attribute is a key of the record.

    blocked_by for each document that was pending: [cause, slug, shared]
    compared   for each read that the verdict rested on: [read_id, now, shared]. `now` is the hash of the text
               that it was compared with, "=" if that was the version read, "" if the file was gone,
               "~" if it differed only by the actor's own change or by being older, or
               "?" if it had other bytes and the check was cut short.
    """

    machine = machine_id = version = ""  # Only a shared store's copy has these.
    layers: Sequence[str] = ()  # Only a view has these: all that checked the command.

    def __init__(self, **fields: Any) -> None:
        self.id = ""
        self.at = ""
        self.actor_id = ""
        self.layer = ""
        self.command = ""
        self.cwd = ""
        self.target = ""
        self.decision = ""
        self.reason = ""
        self.mode = ""
        self.duration_ms: float | None = None
        self.head_seq = 0
        self.pending_count = 0
        self.blocked_by: list[list[Any]] = []
        self.compared: list[list[Any]] = []
        vars(self).update(fields)

    def as_json(self) -> dict[str, Any]:
        return dict(vars(self))


_BLANK = vars(Decision())


def record(data_dir: str, decision: Decision, *, past: bool = False) -> None:
    """`past` is for one from a backup or an export. Raises OSError where the folder is read-only or gone."""
    log.append(data_dir, vars(decision), past=past)
    if not past:
        _forget_old(os.path.join(data_dir, FOLDER))


def share(store: Store, decision: Decision) -> None:
    """The copy says nothing of tracked files, which stay on their machine."""
    shared = {
        name: [entry for entry in getattr(decision, name) if entry[2]] for name in ("blocked_by", "compared")
    }
    host = os.environ.get("COMPUTERNAME", "") if sys.platform == "win32" else os.uname().nodename
    machine = {"machine": host, "machine_id": seal((host, os.path.expanduser("~"))), "version": __version__}
    record = jsonlite.dumps({**machine, **vars(decision), **shared})
    store.execute("INSERT INTO decisions (at, record) VALUES (?, ?)", (decision.at, record))
    if decision.id.startswith("00"):  # One time in 256.
        oldest = max(0, retention.surely_past(store) - retention.KEPT_FOR)
        store.execute("DELETE FROM decisions WHERE at < ?", (times.iso(oldest),))


def recent(
    data_dir: str, shared: Store | None = None, *, since: str = "", limit: int = ALL
) -> list[Decision]:
    """Newest first: this machine's, and the fleet's if `shared` is given. `since` is an ISO time."""
    own: dict[str, Decision] = {}
    for decision in newest_first(data_dir, since):
        if len(own) >= limit:
            break
        own[decision.id] = decision
    sql = "SELECT record FROM decisions WHERE at >= ? ORDER BY at DESC LIMIT ?"
    fleet = _parse([row[0] for row in shared.query(sql, (since, limit))] if shared else [])
    return list(_woven(own.values(), [other for other in reversed(fleet) if other.id not in own]))[:limit]


def newest_first(data_dir: str, since: str = "") -> Iterator[Decision]:
    folder = os.path.join(data_dir, FOLDER)
    names = [name for name in reversed(log.file_names(folder)) if log.day_of(name) >= since[:10]]
    days = dict.fromkeys(name[:10] for name in names)
    logged = (decision for day in days for decision in _filed_under(day, folder, names))
    return (decision for decision in _woven(logged, _unchecked(folder)) if decision.at >= since)


def _filed_under(day: str, folder: str, names: list[str]) -> Iterator[Decision]:
    """Newest first, as `names` are."""
    own = (name for name in names if name.startswith(day) and name != log.past_name(day))
    logged = (decision for name in own for decision in reversed(_parse(_lines(os.path.join(folder, name)))))
    past = _parse(_lines(os.path.join(folder, log.past_name(day))))
    return _woven(logged, sorted(past, key=lambda decision: decision.at))


def _woven(logged: Iterable[Decision], others: list[Decision]) -> Iterator[Decision]:
    """Newest first, as `logged` is and stays. `others` are oldest first, and have only their times to go by."""
    for decision in logged:
        while others and others[-1].at >= decision.at:
            yield others.pop()
        yield decision
    yield from reversed(others)


def _lines(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace").splitlines()
    except FileNotFoundError:
        return []


def _parse(lines: list[str]) -> list[Decision]:
    found = []
    for line in lines:
        try:
            decision = Decision(**jsonlite.loads(line))
        except (ValueError, TypeError):
            continue
        found += [decision] if _is_well_formed(decision) else []
    return found


def _is_well_formed(decision: Decision) -> bool:
    return all(
        isinstance(getattr(decision, name), (int, float, type(None)) if blank is None else type(blank))
        for name, blank in _BLANK.items()
    ) and all(isinstance(row, list) and len(row) == 3 for row in decision.blocked_by + decision.compared)


def _unchecked(folder: str) -> list[Decision]:
    """Oldest first. A script that had no clock leaves the time empty, and the file's own time stands in."""
    path = os.path.join(folder, UNCHECKED)
    found = []
    for number, line in enumerate(_lines(path), 1):
        seconds, *rest = line.strip("\ufeff ").split("\t")
        if len(rest) >= 3:
            moment = int(seconds if seconds.isdecimal() else os.stat(path).st_mtime) * times.SECOND
            fields = {"command": rest[0], "decision": rest[1], "reason": "not-checked", "layer": "script"}
            if moment > times.now() - retention.KEPT_FOR:
                found.append(Decision(id=f"u{number}", at=times.iso(moment), **fields))
    return sorted(found, key=lambda decision: decision.at)


def _forget_old(folder: str) -> None:
    """What was logged after a decision that is kept is kept too: its clock was slow."""
    names = log.file_names(folder)
    past = retention.agreed([log.day_of(name) for name in names])
    oldest, today = times.iso(max(0, past - retention.KEPT_FOR))[:10], times.iso(times.now())[:10]
    for name in names:
        if log.day_of(name) < oldest:
            files.remove(os.path.join(folder, name))
        elif log.day_of(name) <= today:
            break
