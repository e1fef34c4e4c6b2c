import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.orient.briefing import FOCUSES, orient
from kronicle_shims.memory.orient.markdown import briefing_markdown
from kronicle_shims.memory.session import Session


@click.command(epilog="Example: kronicle orient --focus retractions")
@click.option("--cursor", help="Start where an earlier briefing ended. Default: your last one here.")
@click.option("--focus", type=click.Choice(FOCUSES), default=FOCUSES[0], help="What to include.")
@click.option(
    "--budget-tokens",
    type=int,
    default=3000,
    show_default=True,
    help="The briefing's length, from 200 to 64000.",
)
@click.option("--all-projects", is_flag=True, help="Include every project.")
@click.option(
    "--include-format-only", is_flag=True, help="List edits of format alone among the replaced text."
)
@click.option("--pending-actor", metavar="NAME", help="List what is pending for this actor, not for you.")
@json_option
@with_context()
def command(
    context: Context,
    cursor: str | None,
    focus: str,
    budget_tokens: int,
    all_projects: bool,
    include_format_only: bool,
    pending_actor: str | None,
    as_json: bool,
) -> None:
    """Say what has changed since you last asked. This clears nothing."""
    with context.open(create=True) as workspace:
        briefing = orient(
            Session.of(context, workspace),
            since_cursor=cursor,
            focus=focus,
            budget_tokens=budget_tokens,
            all_projects=all_projects,
            include_format_only=include_format_only,
            pending_actor=pending_actor,
        )
    if as_json:
        emit_json(briefing)
    else:
        click.echo(briefing_markdown(briefing, budget_tokens), nl=False)
