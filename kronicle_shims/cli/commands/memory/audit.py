import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.audit import Claim, audit_assumptions
from kronicle_shims.memory.session import Session


@click.command(epilog="Example: kronicle audit deploy-notes=3 head=120")
@click.argument("claims", nargs=-1, required=True, metavar="SYMBOL=VALUE...")
@json_option
@with_context()
def command(context: Context, claims: tuple[str, ...], as_json: bool) -> int:
    """Check what you believe about blocks, documents or facts. Exits 1 unless all is current.

    Give a block's id with its text or hash; a slug or path with its revision, text or hash; a fact's key
    with its text; or `head` with a seq or hash.
    """
    if not all("=" in claim for claim in claims):
        raise click.UsageError("Write each claim as SYMBOL=VALUE.")
    parsed = [
        Claim(symbol=symbol, value=value) for symbol, value in (claim.split("=", 1) for claim in claims)
    ]
    with context.open() as workspace:
        audit = audit_assumptions(Session.of(context, workspace), parsed)
    if as_json:
        emit_json(audit)
    for each in [] if as_json else audit["results"]:
        say(f"{each['symbol']}: {each['verdict']}. {each['reconcile'] or ''}".rstrip())
    return 0 if audit["counts"]["current"] == len(claims) else 1
