import click

from kronicle_shims.cli.context import operator_option, require_operator, with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.errors import StoreBusy
from kronicle_shims.gate import freezes
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.operator import freeze_and_approve
from kronicle_shims.ledger import stored_documents


@click.command(epilog="Example: kronicle thaw")
@click.argument("seq", type=int, required=False)
@click.option("--global", "everywhere", is_flag=True, help="Lift only the global freezes.")
@click.option("--reason", default="", help="Why. The ledger records it.")
@operator_option
@json_option
@with_context(actor=False)
def command(
    context: Context, seq: int | None, everywhere: bool, reason: str, operator: bool, as_json: bool
) -> None:
    """Lift the freezes that apply here, or only freeze SEQ."""
    who = require_operator(operator, "a thaw")
    scope = None if everywhere else context.scope()
    with context.open() as workspace, context.without_fleet().open() as own:
        reason = stored_documents.cleared(own, "reason", reason, redact=True)
        # Each ledger counts for itself, so one SEQ can name two freezes. Then the fleet's is left standing.
        lifted = freeze_and_approve.thaw(own, who, reason, scope, seq)
        try:
            if workspace.store_url and (seq is None or not lifted):
                lifted += freeze_and_approve.thaw(workspace, who, reason, scope, seq)
            left = freezes.in_force(workspace, context.scope())
        except StoreBusy:
            for freeze in lifted:
                warn(f"lifted on this machine: {freeze.describe()}")
            raise
    if as_json:
        emit_json(
            {"lifted": [item.as_json() for item in lifted], "freezes": [item.as_json() for item in left]}
        )
        return
    say("\n".join(f"Lifted: {freeze.describe()}" for freeze in lifted) or "There was no such freeze.")
    for freeze in left:
        say(f"Freeze {freeze.seq} still stands: {freeze.describe()}")
