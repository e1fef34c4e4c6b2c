import click

from kronicle_shims.cli.context import Context, operator_option, require_operator, with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.gate import controls, freezes
from kronicle_shims.ledger import storing


@click.command(epilog="Example: kronicle thaw")
@click.argument("seq", type=int, required=False)
@click.option("--global", "everywhere", is_flag=True, help="Lift only the global freezes.")
@click.option("--reason", default="", help="Chained with it.")
@operator_option
@json_option
@with_context(actor=False)
def command(
    context: Context, seq: int | None, everywhere: bool, reason: str, operator: bool, as_json: bool
) -> None:
    """Lift the freezes that apply here, or only freeze SEQ."""
    who = require_operator(operator, "a thaw")
    with context.open() as workspace:
        reason = storing.cleared(workspace, "reason", reason, redact=True)
        lifted = controls.thaw(workspace, who, reason, None if everywhere else context.scope(), seq)
        left = freezes.in_force(workspace, context.scope())
    if as_json:
        emit_json(
            {"lifted": [item.as_json() for item in lifted], "freezes": [item.as_json() for item in left]}
        )
        return
    say("\n".join(f"Lifted: {freeze.describe()}" for freeze in lifted) or "There was no such freeze.")
    for freeze in left:
        say(f"Freeze {freeze.seq} still stands: {freeze.describe()}")
