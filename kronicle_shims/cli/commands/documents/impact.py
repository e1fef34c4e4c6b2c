import sys

import click

from kronicle_shims import files
from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.hindsight import looking, say_diffs
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.gate.context import Context
from kronicle_shims.hindsight import impact
from kronicle_shims.ledger import file_text
from kronicle_shims.text.display import count

_WORDS = {
    impact.STOPPED: "would be refused, and shown",
    impact.ON_MERGE: "would be refused once the edit reaches its checkout, and shown",
    impact.WARNED: "would only be warned, about",
}


@click.command(epilog="Example: kronicle impact docs/deploy.md --with draft.md")
@click.argument("name", metavar="PATH|KEY|SLUG")
@click.option(
    "--with", "file", metavar="FILE", help="The proposed text; - for stdin. Default: the text it has now."
)
@json_option
@with_context(actor=False)
def command(context: Context, name: str, file: str | None, as_json: bool) -> None:
    """Show which running agents would be refused after an edit. This writes nothing."""
    replacement = None if file is None else _read(context, file)
    with looking(context) as session:
        found = impact.impact(session, name, replacement)
    for notice in found.notices:
        warn(notice)
    if as_json:
        emit_json(found.as_json())
        return
    for actor in found.affected:
        say(f"{actor.actor_id} {_WORDS[actor.effect]}:")
        say_diffs(actor.changes, context.cwd)
    if not found.affected:
        say(
            "Nobody would be refused."
            if found.unaffected
            else "Nobody would be refused: no live actor has read it."
        )
    if found.unaffected:
        say(f"For {count(found.unaffected, 'live reader')} of it, nothing would be pending.")


def _read(context: Context, file: str) -> bytes:
    data = (
        sys.stdin.buffer.read(files.MAX_BYTES + 1)
        if file == "-"
        else file_text.read_bytes(context.path(file))
    )
    file_text.check_size(file, len(data))
    return data
