import contextlib

import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import dir_option, json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.tables import console, decisions_table
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.context import Context
from kronicle_shims.hindsight import same_command


@click.command(short_help="Show the gate's last decisions.", epilog="Example: kronicle shim log --limit 100")
@click.option("--limit", "-n", type=click.IntRange(0), default=50, help="How many; 0 for all. Default: 50.")
@dir_option
@json_option
@with_context(actor=False, cwd=False)
def command(context: Context, limit: int, as_json: bool) -> None:
    """Show the gate's last decisions, unchecked runs too, oldest first."""
    with contextlib.ExitStack() as stack:
        try:
            shared = stack.enter_context(context.open()).library if context.store_url else None
        except KronicleError as error:
            warn(f"showing only this machine's decisions: {error}")
            shared = None
        found = same_command.recent(context.data_dir, shared, limit=limit)[::-1]
    if as_json:
        emit_json({"decisions": [decision.as_json() for decision in found]})
    elif found:
        console().print(decisions_table("Decisions", found))
    else:
        say("No decisions yet.")
