import sys

import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.front.locations import DATABASE
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger.transfer.import_ import Import, is_left_behind
from kronicle_shims.text.display import count

_LEFT_BEHIND = (
    "this machine's own store still has these documents and freezes, and will not follow the fleet's. "
    f"Move {DATABASE}* out of {{folder}}, then run `kronicle shim install --store URL`."
)


@click.command(
    short_help="Verify an export and add it to the store.",
    epilog="Example: kronicle import --in ledger.jsonl",
)
@click.option("--in", "path", required=True, metavar="FILE", help="An export; - for stdin.")
@click.option("--allow-secrets", is_flag=True, help="Keep events that hold a secret, instead of refusing.")
@json_option
@with_context(actor=False, cwd=False)
def command(context: Context, path: str, allow_secrets: bool, as_json: bool) -> None:
    """Verify an export and add it to an empty store, or to one with the same history.

    That is the shared ledger if there is one. With --store "" it is this machine's own.
    """
    context = context.for_transfer()
    source, name = (sys.stdin.fileno(), "stdin") if path == "-" else (path, path)
    with open(source, "rb") as file, progress_bar("Importing") as progress:
        job = Import(file, name, allow_secrets=allow_secrets, progress=progress)
        if context.store_url:
            with context.open(create=True) as workspace:
                imported = job.into(workspace)
                if is_left_behind(workspace):
                    warn(_LEFT_BEHIND.format(folder=workspace.data_dir))
        else:
            imported = job.into_folder(context.data_dir)
    if job.kept_secret:
        warn(f"{job.kept_secret}, and others may too. `kronicle purge --text-from -` takes one out.")
    if imported.predates_purge:
        warn("the export is older than a purge of this store, so its reads and decisions were left out.")
    if as_json:
        emit_json(imported.as_json())
    else:
        reads = f", {count(imported.reads, 'read')} and {count(imported.decisions, 'decision')}"
        say(f"Imported {count(imported.events, 'event')}{reads}. The head is seq {imported.head.seq}.")
