import re

import click

from kronicle_shims import globs
from kronicle_shims.cli.context import operator_option, require_operator, with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.phrases import phrases_in, unknown_tools
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger import file_text, tracked_files
from kronicle_shims.ledger.outputs import defined, latest
from kronicle_shims.ledger.outputs.defined import DefinedSource
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.ledger.outputs.source import NoOutput
from kronicle_shims.text import moments
from kronicle_shims.text.display import count

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")


@click.command(
    short_help="Put files or a command's output in the ledger.",
    epilog="Example: kronicle track CLAUDE.md docs/runbooks",
)
@click.argument("paths", nargs=-1)
@click.option("--global", "everywhere", is_flag=True, default=None, help="They apply in every project.")
@click.option("--name", metavar="NAME", help="Track a command's output under this name, in place of files.")
@click.option("--command", "line", metavar="LINE", help="The shell line that prints it, up to 1 MiB.")
@click.option(
    "--max-age", metavar="DURATION", help="A check reruns it after this long. Default 1m; 0: always."
)
@click.option("--commands", multiple=True, metavar="LIST", help='It gates only these: "helm,kubectl apply".')
@operator_option
@json_option
@with_context()
def command(
    context: Context,
    paths: tuple[str, ...],
    everywhere: bool | None,
    name: str | None,
    line: str | None,
    max_age: str | None,
    commands: tuple[str, ...],
    operator: bool,
    as_json: bool,
) -> None:
    """Put files, a folder's Markdown or a command's output in the ledger. This is not a read."""
    if any(map(_URL.match, paths)):
        raise KronicleError(
            "a URL is tracked through a command that prints it, which an operator defines: "
            "kronicle track --name runbook --command 'curl -fsS URL' --max-age 5m"
        )
    if paths and (name, line, max_age, commands) == (None, None, None, ()):
        _track_files(context, paths, everywhere, as_json)
        return
    if paths or name is None or not (line and line.strip()):
        raise click.UsageError("Name paths, or pass --name and --command, but not both.")
    require_operator(operator, "defining a command for kronicle to run")
    seconds = moments.parse_duration("1m" if max_age is None else max_age)
    slug, project = defined.place_for(context.data_dir, name, context.cwd, everywhere=bool(everywhere))
    _track_output(
        context, DefinedSource(slug, line, context.cwd, seconds, phrases_in(commands), project), as_json
    )


def _track_files(context: Context, paths: tuple[str, ...], everywhere: bool | None, as_json: bool) -> None:
    files = [file for path in paths for file in _files(context.path(path))]
    actor = context.reader().actor_id
    with context.open(create=True) as workspace, workspace.local.writing():
        tracked = [
            tracked_files.track(
                workspace.local, file_text.load(file, workspace.key), actor, everywhere=everywhere or None
            )
            for file in files
        ]
    if as_json:
        emit_json({"documents": [document.as_json() for document in tracked]})
    else:
        say(f"Tracking {tracked[0].path if len(tracked) == 1 else count(len(tracked), 'file')}.")


def _track_output(context: Context, definition: DefinedSource, as_json: bool) -> None:
    """It is tried at once, so that a slip shows now. It stays defined either way: the server may be down."""
    name, tracked = definition.title, []
    with context.open(create=True) as workspace:
        defined.save(definition)
        try:
            tracked.append(latest.read(workspace, definition, Renew.ALWAYS).chain(workspace.local))
        except NoOutput as error:
            warn(f"warning: {name} has no text yet: {error}. Run the command in a shell to see why.")
    for tool in unknown_tools(context, definition.commands):
        warn(f"no rule or shim here knows `{tool}`, so {name} may gate nothing. Check --commands.")
    if as_json:
        emit_json({"documents": [document.as_json() for document in tracked]})
    else:
        where = f"in {definition.project.root}" if definition.project else "everywhere"
        say(f"Tracking {name}, {where}. It guards whoever has run `kronicle read {name}`.")


def _files(path: str) -> list[str]:
    found = globs.named_by(path)
    if not found:
        raise KronicleError(f"the folder {path} holds no Markdown files. Name the files to track.")
    return found
