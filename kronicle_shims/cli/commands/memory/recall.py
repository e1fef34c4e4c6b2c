import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import Recording, emit_json, warn
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.recall.printed import recall_text
from kronicle_shims.memory.recall.query import recall
from kronicle_shims.memory.session import Session


@click.command(epilog='Example: kronicle recall "which database is primary?"')
@click.argument("query", nargs=-1)
@click.option("--about", metavar="NAME", help="Only the facts about this. With no QUERY, all of them.")
@click.option(
    "--top-k", type=int, default=12, show_default=True, help="The most hits and related blocks: 1 to 50."
)
@click.option(
    "--max-chars", type=int, default=4000, show_default=True, help="Cut longer hits. A cut hit is not read."
)
@click.option("--include-tombstoned", is_flag=True, help="Also search what was replaced or removed.")
@click.option("--all-projects", is_flag=True, help="Search every project.")
@json_option
@with_context()
def command(
    context: Context,
    query: tuple[str, ...],
    about: str | None,
    top_k: int,
    max_chars: int,
    include_tombstoned: bool,
    all_projects: bool,
    as_json: bool,
) -> None:
    """Search documents and facts. A hit that is shown whole counts as read."""
    if not query and about is None:
        raise click.UsageError("Give a QUERY, or --about.")
    with context.open(create=True) as workspace:
        served = recall(
            Session.of(context, workspace),
            " ".join(query),
            about=about,
            top_k=top_k,
            include_tombstoned=include_tombstoned,
            receipts="inline" if as_json else "id",
            max_chars=max_chars,
            all_projects=all_projects,
        )
        if as_json:
            emit_json(served.result)
        else:
            click.echo(recall_text(served.result))
        for warning in served.result["warnings"]:
            warn(warning)
        try:
            if served.result["hits"] or served.result["related"]:
                with Recording():
                    served.record()
        except KronicleError as error:  # The answer has been given, and stands.
            warn(str(error))
