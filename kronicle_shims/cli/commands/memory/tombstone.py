import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.session import Session
from kronicle_shims.memory.write.supersede import tombstone_block


@click.command(
    short_help="Remove one block of a stored document.",
    epilog='Example: kronicle tombstone BLOCK_ID --reason "no longer true"',
)
@click.argument("block_id")
@click.option("--reason", required=True, help="Why, for those who relied on it.")
@json_option
@with_context()
def command(context: Context, block_id: str, reason: str, as_json: bool) -> None:
    """Remove one block of a stored document, if it is still the current one."""
    with context.open() as workspace:
        result = tombstone_block(Session.of(context, workspace), block_id, reason)
    if as_json:
        emit_json(result)
    else:
        say(f"{result['doc_slug']}: revision {result['revision']}. The block's text stays in the ledger.")
