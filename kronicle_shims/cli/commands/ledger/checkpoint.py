import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger.integrity import anchors, checkpoints
from kronicle_shims.ledger.purge import record


@click.command(
    short_help="Sign the ledger's history, and anchor it off this machine.",
    epilog="Example: kronicle checkpoint --push origin",
)
@click.option("--from-seq", type=click.IntRange(min=1), default=1, metavar="SEQ", help="Default: the first.")
@click.option("--to-seq", type=click.IntRange(min=1), metavar="SEQ", help="Default: the last.")
@click.option("--push", "remote", metavar="REMOTE", help="Push it to this git remote: a URL, path or name.")
@json_option
@with_context(actor=False)
def command(context: Context, from_seq: int, to_seq: int | None, remote: str | None, as_json: bool) -> int:
    """Sign the ledger's history as it stands. With --push, keep that signature in a git remote."""
    with context.open() as workspace:
        with progress_bar("Verifying") as progress:
            made = checkpoints.create(workspace, from_seq, to_seq, progress)
        purged = record.purged_seqs(workspace.library)
        not_proved = record.not_proved([seq for seq in purged if made.from_seq <= seq <= made.to_seq])
        if not as_json:
            say(f"Signed seq {made.from_seq} to {made.to_seq} with {made.key_id}: root {made.root}")
            if not_proved:
                say(not_proved)
        pushed = None if remote is None else anchors.push(workspace, made, remote, context.cwd)
    if as_json:
        more = {"anchor": pushed and pushed.as_json(), "not_proved": not_proved}
        emit_json({**made.as_json(), **{name: value for name, value in more.items() if value}})
    if pushed and pushed.conflicting_anchor_ids:
        warn(pushed.message)
        return 1
    if pushed and not as_json:
        say(pushed.message)
    return 0
