"""Tables that more than one command shows."""

from collections.abc import Iterable

from rich.table import Table

from kronicle_shims.cli.output import cell, table
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.ledger.decisions import Decision


def decisions_table(title: str, found: Iterable[Decision]) -> Table:
    shown = table(title, "id", "time (UTC)", "actor", "command", "decision", "reason", "ms")
    for item in found:
        is_routine = item.reason in (Reason.CLEAR, Reason.NO_READS)
        style = "red" if item.decision == Outcome.DENY else "green" if is_routine else "yellow"
        shown.add_row(
            *(cell(item.id), cell(item.at[:19].replace("T", " ")), cell(item.actor_id), cell(item.command)),
            *(cell(item.decision, style), cell(item.reason)),
            cell("" if item.duration_ms is None else f"{item.duration_ms:.0f}"),
        )
    return shown
