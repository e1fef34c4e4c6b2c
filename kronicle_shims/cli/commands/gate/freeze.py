import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.phrases import phrases_in, unknown_tools
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.operator import freeze_and_approve
from kronicle_shims.git import projects
from kronicle_shims.ledger import stored_documents
from kronicle_shims.text import moments


@click.command(epilog='Example: kronicle freeze --reason "incident 42" --commands terraform --until 2h')
@click.option("--reason", required=True, help="Shown to whoever is refused.")
@click.option(
    "--commands", multiple=True, metavar="LIST", help='Only these, as in "terraform,kubectl apply".'
)
@click.option("--until", metavar="TIME", help="An ISO time, or a span such as 2h. Default: until thawed.")
@click.option("--global", "everywhere", is_flag=True, help="Every project, not only this one.")
@click.option(
    "--operator", is_flag=True, hidden=True
)  # Anyone may freeze; scripts pass it as they do to `thaw`.
@json_option
@with_context()
def command(
    context: Context,
    reason: str,
    commands: tuple[str, ...],
    until: str | None,
    everywhere: bool,
    operator: bool,
    as_json: bool,
) -> None:
    """Refuse world-changing commands, in warn mode too. No read clears it."""
    project = None if everywhere else projects.current(context.cwd)
    if project is None and not everywhere:
        raise KronicleError("this folder is in no git repository. Run it inside one, or pass --global.")
    if not reason.strip():
        raise click.UsageError("--reason is empty.")
    phrases = phrases_in(commands)
    end = moments.parse_moment(until, ahead=True) if until is not None else None
    with context.open(create=True) as workspace:
        reason = stored_documents.cleared(workspace, "reason", reason, redact=True)
        phrases = [stored_documents.cleared(workspace, "command", phrase, redact=False) for phrase in phrases]
        freeze = freeze_and_approve.freeze(
            workspace, context.reader().actor_id, reason, project, phrases, end
        )
    for tool in unknown_tools(context, phrases):
        warn(f"no rule or shim here knows `{tool}`, so freezing it may stop nothing. Check --commands.")
    if as_json:
        emit_json(freeze.as_json())
    else:
        say(f"Freeze {freeze.seq}, {f'in {project.root}' if project else 'everywhere'}: {freeze.describe()}")
