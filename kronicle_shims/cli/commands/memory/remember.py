import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.cli.text_argument import text_of
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.facts.remember import remember
from kronicle_shims.memory.facts.stored_facts import KINDS
from kronicle_shims.memory.session import Session


@click.command(
    epilog='Example: kronicle remember "The primary database is db-2" --source INC-41 --key primary-db'
)
@click.argument("text")
@click.option("--source", required=True, help="Where this comes from. Required.")
@click.option("--key", help="Its name. A new value under the same key replaces the old one.")
@click.option("--kind", type=click.Choice(KINDS), help="Default: fact.")
@click.option("--about", metavar="NAME", help="The service, person or host that it concerns.")
@click.option("--due", metavar="WHEN", help="For a blocker or next-step: 2026-03-01, 2026-03-01T14:00 or 3d.")
@click.option("--pin", is_flag=True, help="Open every briefing with it.")
@click.option("--global", "everywhere", is_flag=True, help="It applies in every project.")
@json_option
@with_context()
def command(
    context: Context,
    text: str,
    source: str,
    key: str | None,
    kind: str | None,
    about: str | None,
    due: str | None,
    pin: bool,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Store a fact, with its source.

    TEXT is the text itself, or - for stdin.
    """
    text = text_of(context, text)
    with context.open(create=True) as workspace:
        session = Session.of(context, workspace)
        result = remember(
            session, text, source, key=key, kind=kind, pin=pin, everywhere=everywhere, about=about, due=due
        )
    if as_json:
        emit_json(result)
    else:
        say(result["message"])
