import sys
from contextlib import nullcontext

import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger.transfer import destination, export
from kronicle_shims.text.display import count


@click.command(
    short_help="Write the ledger as JSON Lines that anyone can verify.",
    epilog="Example: kronicle export --out ledger.jsonl --with-reads",
)
@click.option("--out", "path", required=True, metavar="FILE", help="Where to write it; - for stdout.")
@click.option("--with-reads", is_flag=True, help="Add reads and decisions, so that stale actors stay stale.")
@json_option
@with_context(actor=False, cwd=False)
def command(context: Context, path: str, with_reads: bool, as_json: bool) -> None:
    """Write the ledger as JSON Lines that anyone can verify with sha256.

    That is the shared ledger if there is one. With --store "" it is this machine's own.
    """
    context = context.for_transfer()
    to_stdout = path in ("-", "/dev/stdout")
    if to_stdout and as_json:
        raise click.UsageError("--json and the export cannot share stdout.")
    output = (
        nullcontext(sys.stdout.buffer) if to_stdout else destination.output(path, export.START, "an export")
    )
    with context.open(read_only=True) as workspace, output as file, progress_bar("Exporting") as progress:
        head = export.export(workspace, file, with_reads=with_reads, progress=progress)
        file.flush()
    if as_json:
        emit_json({"path": path, "events": head.seq, "head": head.as_json(), "with_reads": with_reads})
    elif not to_stdout:
        what = count(head.seq, "event") + (", with reads and decisions," if with_reads else "")
        say(f"Exported {what} from {workspace.library.name} to {path}.")
