import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.cli.text_argument import text_of
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.facts.remember import correct
from kronicle_shims.memory.session import Session


@click.command(epilog='Example: kronicle correct primary-db "The primary database is db-3" --source INC-57')
@click.argument("key", metavar="KEY|ID")
@click.argument("text")
@click.option("--source", required=True, help="Where the new value comes from.")
@json_option
@with_context()
def command(context: Context, key: str, text: str, source: str, as_json: bool) -> None:
    """Give a fact a new value. It becomes pending for those who recalled the old one.

    TEXT is the text itself, or - for stdin.
    """
    text = text_of(context, text)
    with context.open() as workspace:
        result = correct(Session.of(context, workspace), key, text, source)
    if as_json:
        emit_json(result)
    else:
        say(result["message"])
