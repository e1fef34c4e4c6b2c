import click

from kronicle_shims.cli.context import operator_option, require_operator, with_context
from kronicle_shims.cli.options import dir_option, json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.front import calls
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.operator import ack
from kronicle_shims.ledger import stored_documents
from kronicle_shims.text.display import count


@click.command(epilog='Example: kronicle shim ack --reason "only a typo"')
@click.option(
    "--through", type=click.IntRange(0), metavar="SEQ", help="Only changes recorded up to this seq."
)
@click.option("--actor", metavar="NAME", help="Only for this actor. Default: all.")
@click.option("--reason", default="", help="Why. The ledger records it.")
@operator_option
@dir_option
@json_option
@with_context(actor=False)
def command(
    context: Context, through: int | None, actor: str | None, reason: str, operator: bool, as_json: bool
) -> None:
    """Waive what is pending in this project now. It covers no later change."""
    who = require_operator(operator, "an ack")
    actor = None if actor is None else calls.valid_actor(actor)
    with context.open() as workspace:
        reason = stored_documents.cleared(workspace, "reason", reason, redact=True)
        done = ack.acknowledge(
            workspace, context.scope(), operator=who, reason=reason, actor=actor, through=through
        )
    if as_json:
        emit_json(done._asdict())
    else:
        whom = ", ".join(done.actors) or "nobody"
        say(f"Waived {count(done.changes, 'change')} for {whom}. Recorded as seq {done.seq}, by {who}.")
