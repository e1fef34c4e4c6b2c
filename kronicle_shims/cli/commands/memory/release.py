import click

from kronicle_shims.cli.context import operator_option, require_operator, with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.answers import quoted
from kronicle_shims.memory.facts import held_back, remember
from kronicle_shims.memory.facts.held_back import Held
from kronicle_shims.memory.session import Session


@click.command(
    short_help="Show the facts that are held back, or let one be served.",
    epilog="Example: kronicle release held-42",
)
@click.argument("key", required=False, metavar="[KEY|ID]")
@operator_option
@json_option
@with_context(actor=False)
def command(context: Context, key: str | None, operator: bool, as_json: bool) -> None:
    """Accept a fact that was held back as a suspected instruction, or list them. For operators."""
    who = require_operator(operator, "Releasing a fact")
    with context.open() as workspace:
        session = Session.of(context, workspace)
        if key is None:
            waiting = held_back.waiting(workspace.library, session.scope)
            _show([(held, remember.replaced_by(workspace.library, held)) for held in waiting], as_json)
            return
        result = remember.release(session, key, who)
    if as_json:
        emit_json(result)
    else:
        say(result["message"])


def _show(waiting: list[tuple[Held, str | None]], as_json: bool) -> None:
    if as_json:
        listed = [
            {
                **held.as_json(),
                **held.statement.fact,
                "author": held.author,
                "text": held.statement.text,
                "replaces": current,
            }
            for held, current in waiting
        ]
        emit_json({"held_back": listed})
        return
    for held, current in waiting:
        say(f"{held.id}: {held.key}, from {held.author}. It {held.why}.")
        say(quoted(f"{held.statement.text}\nsource: {held.statement.fact['source']}"))
        if current:
            say(f"It would replace:\n{quoted(current)}")
    say(
        "Release one by its id, or drop it with `kronicle forget ID`." if waiting else "No fact is held back."
    )
