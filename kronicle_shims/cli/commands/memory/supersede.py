import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.cli.text_argument import text_of
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.session import Session
from kronicle_shims.memory.write.supersede import supersede_block


@click.command(
    short_help="Replace one block of a stored document.",
    epilog='Example: kronicle supersede BLOCK_ID "Deploys go to prod-b." --reason "prod-a is retired"',
)
@click.argument("block_id")
@click.argument("text")
@click.option("--reason", required=True, help="Why, for those who relied on the old text.")
@click.option("--redact-secrets", is_flag=True, help="Store secrets redacted, instead of refusing.")
@json_option
@with_context()
def command(
    context: Context, block_id: str, text: str, reason: str, redact_secrets: bool, as_json: bool
) -> None:
    """Replace one block of a stored document, if it is still the current one.

    TEXT is the text itself, or - for stdin.
    """
    text = text_of(context, text)
    with context.open() as workspace:
        session = Session.of(context, workspace)
        result = supersede_block(session, block_id, text, reason, redact_secrets=redact_secrets)
    if as_json:
        emit_json(result)
    else:
        say(
            f"{result['doc_slug']}: revision {result['revision']}. The new block is {result['new_block_id']}."
        )
