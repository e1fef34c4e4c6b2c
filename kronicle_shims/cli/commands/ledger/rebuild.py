from dataclasses import asdict

import click

from kronicle_shims.cli.context import operator_option, require_operator, with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger.integrity.repair import Repair
from kronicle_shims.text.display import count


@click.command(epilog="Example: kronicle rebuild")
@click.option("--accept-loss", is_flag=True, help="Go on without what cannot be mended, and record the loss.")
@operator_option
@json_option
@with_context(actor=False, cwd=False)
def command(context: Context, accept_loss: bool, operator: bool, as_json: bool) -> None:
    """Repair a damaged store from the ledger's events. What was pending stays pending."""
    accepted_by = require_operator(operator, "accepting a loss") if accept_loss else ""
    with progress_bar("Rebuilding") as progress:
        repair = Repair(context.data_dir, accepted_by, progress)
        results = [repair.local()]
        if context.store_url:
            results.append(repair.shared(context.store_url))
    if as_json:
        emit_json({"ok": True, "stores": [asdict(result) for result in results]})
        return
    for result in results:
        lines = [f"mended: {line}" for line in result.mended] + [f"lost: {line}" for line in result.lost]
        say("\n  ".join([f"Rebuilt {result.store} from {count(result.events, 'event')}.", *lines]))
