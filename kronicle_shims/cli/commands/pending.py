import click

from kronicle_shims.cli.context import Context, with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import count, emit_json, say, warn
from kronicle_shims.gate import freezes, refusal, upkeep
from kronicle_shims.gate.invocation import MOST_LISTED
from kronicle_shims.gate.pending import Pending
from kronicle_shims.ledger import events


@click.command(epilog="Example: kronicle pending --json")
@click.option("--all-readers", is_flag=True, help="Include what every live reader is behind on.")
@json_option
@with_context()
def command(context: Context, all_readers: bool, as_json: bool) -> None:
    """List what has changed since you read it. This clears nothing."""
    caller = context.caller()
    caller.all_readers = caller.all_readers or all_readers
    pending, head = Pending(caller, context.scope()), events.Head(0, events.GENESIS)
    if workspace := context.open_for_pending():
        with workspace:
            pending = context.pending(workspace, caller)
            upkeep.after_check(workspace, pending, patient=True)
            head = events.head(workspace.local)
    for notice in filter(None, (*pending.notices, pending.policy_error)):
        warn(notice)
    if as_json:
        emit_json(_report(pending, head))
    else:
        _show(pending, context.cwd)


def _report(pending: Pending, head: events.Head) -> dict[str, object]:
    changes = pending.changes()
    return {
        "actor_id": pending.caller.actor_id,
        "head": head.as_json(),
        "pending_count": len(changes),
        "pending_hidden": len(pending.changes(pending.elsewhere)),
        "pending": [change.as_json() for change in changes[:MOST_LISTED]],
        "warnings": [change.as_json() for change in pending.changes(pending.advisory)[:MOST_LISTED]],
        "freezes": [freeze.as_json() for freeze in freezes.blocking(pending)],
        "notices": pending.notices,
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
