import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.hindsight import looking, say_diffs, say_line
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json
from kronicle_shims.gate.context import Context
from kronicle_shims.hindsight import history, revisions


@click.command(
    short_help="Show every version of a document or fact.", epilog="Example: kronicle history docs/deploy.md"
)
@click.argument("name", metavar="KEY|ID|PATH|SLUG")
@json_option
@with_context()
def command(context: Context, name: str, as_json: bool) -> None:
    """Show every version of a fact or document, with author, source and diff."""
    with looking(context) as session:
        found = history.history(session, name)
    if as_json:
        emit_json(found.as_json())
        return
    for version in found.versions:
        words = f"{version.at or 'not recorded yet'}  {version.what}, {revisions.by(version.author)}"
        say_line(", ".join(filter(None, (words, version.describe()))))
        say_diffs(version.changes, context.cwd)
