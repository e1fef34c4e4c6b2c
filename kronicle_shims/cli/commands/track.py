import click

from kronicle_shims import globs
from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger import sources, tracked_files
from kronicle_shims.text.display import count


@click.command(epilog="Example: kronicle track CLAUDE.md docs/runbooks")
@click.argument("paths", nargs=-1, required=True)
@click.option("--global", "everywhere", is_flag=True, default=None, help="They apply in every project.")
@json_option
@with_context()
def command(context: Context, paths: tuple[str, ...], everywhere: bool | None, as_json: bool) -> None:
    """Put files, or a folder's Markdown, in the ledger. This is not a read."""
    files = [file for path in paths for file in _files(context.path(path))]
    actor = context.reader().actor_id
    with context.open(create=True) as workspace, workspace.local.writing():
        tracked = [
            tracked_files.track(
                workspace.local, sources.load(file, workspace.key), actor, everywhere=everywhere or None
            )
            for file in files
        ]
    if as_json:
        emit_json({"documents": [document.as_json() for document in tracked]})
    else:
        say(f"Tracking {tracked[0].path if len(tracked) == 1 else count(len(tracked), 'file')}.")


def _files(path: str) -> list[str]:
    found = globs.named_by(path)
    if not found:
        raise KronicleError(f"the folder {path} holds no Markdown files. Name the files to track.")
    return found
