"""Tables. Only the commands that draw one import this, as rich is slow to import."""

import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.health.hosts import HostState
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.text.display import safe


def console() -> Console:
    # In a pipe nothing is folded, so that paths and commands can be copied and searched for.
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 1000)


def table(title: str, *columns: str) -> Table:
    folding = (Column(name, overflow="fold") for name in columns)
    heading = cell(title, "bold")
    return Table(*folding, title=heading, title_justify="left", min_width=len(heading), box=box.SIMPLE_HEAD)


def cell(text: object, style: str = "") -> Text:
    return Text(safe(str(text)), style=style)


def hosts_lines(states: Iterable[HostState]) -> Text:
    lines = Text()
    for state in states:
        is_absent = not (state.found or state.hooks or state.fired)
        style = "dim" if is_absent else "red" if not state.guarded else "yellow" if state.advice else "green"
        lines.append(f"{state.host:10}", "bold").append(f"{safe(state.describe())}\n", style)
    return lines


def decisions_table(title: str, found: Iterable[Decision]) -> Table:
    shown = table(title, "id", "time (UTC)", "actor", "command", "decision", "reason", "checked by", "ms")
    for item in found:
        is_routine = item.reason in (Reason.CLEAR, Reason.NO_READS)
        style = "red" if item.decision == Outcome.DENY else "green" if is_routine else "yellow"
        shown.add_row(
            *(cell(item.id), cell(item.at[:19].replace("T", " ")), cell(item.actor_id), cell(item.command)),
            *(cell(item.decision, style), cell(item.reason), cell(", ".join(item.layers))),
            cell("" if item.duration_ms is None else f"{item.duration_ms:.0f}"),
        )
    return shown
