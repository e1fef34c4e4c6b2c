import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.gate import freezes, refusal, upkeep
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.findings import Pending
from kronicle_shims.memory.pending import PendingReport, notices, pending_report
from kronicle_shims.store import schema
from kronicle_shims.text.display import count


@click.command(epilog="Example: kronicle pending --json")
@click.option("--all-readers", is_flag=True, help="Include what is pending for every live actor.")
@json_option
@with_context()
def command(context: Context, all_readers: bool, as_json: bool) -> None:
    """List what has changed since you read it. This clears nothing."""
    caller = context.caller()
    caller.all_readers = caller.all_readers or all_readers
    pending, report = Pending(context.question(caller)), None
    if workspace := context.open_for_pending():
        with workspace:
            pending = context.pending(workspace, caller)
            upkeep.after_check(workspace, pending, patient=True)
            report = pending_report(workspace, pending) if as_json else None
    for notice in notices(pending):
        warn(notice)
    if as_json:
        emit_json(report or _without_store(caller.actor_id))
    else:
        _show(pending, context.cwd)


def _without_store(actor_id: str) -> PendingReport:
    return {
        "actor_id": actor_id,
        "head": {"seq": 0, "hash": schema.GENESIS},
        "pending_count": 0,
        "pending_hidden": 0,
        "pending": [],
        "warnings": [],
        "freezes": [],
        "notices": [],
    }


def _show(pending: Pending, cwd: str) -> None:
    changes = pending.changes()
    if changes:
        say(f"{count(len(changes), 'change')} pending for {pending.caller.actor_id}:\n")
        click.echo(refusal.diffs(changes, cwd, 60_000, colour=True))
        say("Read the current text with `kronicle read --pending`.")
    else:
        say(f"Nothing is pending for {pending.caller.actor_id}.")
    for what, found in (("in other projects", pending.elsewhere), ("that only warn", pending.advisory)):
        if found:
            say(f"Changes {what}: {len(pending.changes(found)):,}.")
    for freeze in freezes.blocking(pending):
        say(f"Frozen: {freeze.describe()}")
