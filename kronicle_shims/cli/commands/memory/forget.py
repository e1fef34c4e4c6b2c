import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.facts.remember import forget
from kronicle_shims.memory.session import Session


@click.command(epilog="Example: kronicle forget primary-db")
@click.argument("key", metavar="KEY|ID")
@click.option("--reason", help="Why, for those who relied on it.")
@json_option
@with_context()
def command(context: Context, key: str, reason: str | None, as_json: bool) -> None:
    """Retract a fact. Its text stays in the ledger, until `kronicle purge` takes it out."""
    with context.open() as workspace:
        result = forget(Session.of(context, workspace), key, reason=reason)
    if as_json:
        emit_json(result)
    else:
        say(result["message"])
