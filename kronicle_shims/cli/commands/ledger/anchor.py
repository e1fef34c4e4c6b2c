import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.gate.context import Context
from kronicle_shims.health.damaged_store import open_to_examine
from kronicle_shims.ledger.integrity import anchors
from kronicle_shims.text.display import count


@click.group(epilog="Example: kronicle anchor status")
def command() -> None:
    """Show the checkpoints that were anchored off this machine."""


@command.command(epilog="Example: kronicle anchor status")
@json_option
@with_context(actor=False, cwd=False)
def status(context: Context, as_json: bool) -> int:
    """Compare the ledger with the checkpoints that it has pushed (its anchors). It needs no network."""
    workspace, _ = open_to_examine(context)
    with workspace, progress_bar("Verifying") as progress:
        found = anchors.status(workspace, progress=progress)
    if as_json:
        emit_json(found.as_json())
    elif found.anchors:
        last = found.anchors[-1]
        say(f"{count(len(found.anchors), 'anchor')}; the last went to {last.remote} at {last.received_at}.")
        say(
            f"Its root is {last.checkpoint.root}, of seq {last.checkpoint.from_seq} to {last.checkpoint.to_seq}."
        )
    if found.outcome.result not in (anchors.MATCH, anchors.NONE):
        warn(found.outcome.detail)
        return 1
    if not as_json:
        say(
            found.outcome.detail
            if found.anchors
            else "No anchors yet. Run `kronicle checkpoint --push REMOTE`."
        )
    return 0
