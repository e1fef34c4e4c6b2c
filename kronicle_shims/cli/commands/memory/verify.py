import json
import os
import sys
from typing import Any

import click

from kronicle_shims import files
from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.gate.context import Context
from kronicle_shims.health.damaged_store import open_to_examine
from kronicle_shims.ledger import file_text
from kronicle_shims.ledger.integrity import anchors
from kronicle_shims.memory.session import Session
from kronicle_shims.memory.verify import Checked, verify_all


@click.command(epilog="Example: kronicle verify receipt.json")
@click.argument("receipts", nargs=-1, metavar="[RECEIPT]...")
@click.option("--remote", help="Instead, compare the ledger with its anchors at this git remote.")
@click.option("--offline", is_flag=True, help="With --remote: use only the anchors that the store remembers.")
@json_option
@with_context()
def command(
    context: Context, receipts: tuple[str, ...], remote: str | None, offline: bool, as_json: bool
) -> int:
    """Check that a recalled block still holds. Exits 1 unless it is VERIFIED.

    RECEIPT is a receipt's id, its JSON, or a file (- for stdin) with that or with all that `recall --json` printed.
    """
    if bool(receipts) == (remote is not None or offline):
        raise click.UsageError("Give a RECEIPT, or else --remote.")
    if not receipts:
        return _verify_remote(context, remote, offline, as_json)
    given = [receipt for argument in receipts for receipt in _receipts_in(_text_of(context, argument))]
    with context.open() as workspace:
        result = verify_all(Session.of(context, workspace), given, is_batch=len(given) > 1)
    if as_json:
        emit_json(result)
    for each in [] if as_json else result.get("results", [result]):
        say(_described(each))
    if "not_proved" in result and not as_json:
        say(result["not_proved"])
    return 0 if result["status"] == "VERIFIED" else 1


def _text_of(context: Context, argument: str) -> str:
    if argument == "-":
        return sys.stdin.buffer.read(files.MAX_BYTES).decode("utf-8-sig", "replace")
    if os.path.exists(context.path(argument)):
        return file_text.read_bytes(context.path(argument)).decode("utf-8-sig", "replace")
    return argument


def _receipts_in(text: str) -> list[dict[str, Any] | str]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return [text.strip()]
    value = value.get("hits", value) if isinstance(value, dict) else value
    return [_receipt_of(each) for each in (value if isinstance(value, list) else [value])]


def _receipt_of(value: Any) -> dict[str, Any] | str:
    if isinstance(value, dict) and "receipt" in value:
        value = value["receipt"] or value.get("receipt_id")
    return value if isinstance(value, dict) else str(value)


def _described(result: Checked) -> str:
    details = [result["reason"], result.get("integrity_problem"), result.get("tombstone_reason")]
    if "current_block_id" in result:
        details.append(f"now block {result['current_block_id']}")
    if "source_drift" in result:
        details.append(result["source_drift"]["detail"])
    details += [f"{stale['source_doc_slug']} has changed" for stale in result.get("stale_derived", ())]
    line = f"{result['status']} {result['block_id'] or ''} ({'; '.join(filter(None, details))})"
    return " ".join(line.split())


def _verify_remote(context: Context, remote: str | None, offline: bool, as_json: bool) -> int:
    """Returns the exit code. A remote with no anchor of this ledger proves nothing, so that fails too."""
    workspace, _ = open_to_examine(context)
    with workspace, progress_bar("Verifying") as progress:
        status = anchors.verify(workspace, remote, context.cwd, offline=offline, progress=progress)
    outcome = status.outcome
    is_match = outcome.result == anchors.MATCH
    if as_json:
        emit_json({"ok": is_match, **status.as_json()})
    elif is_match:
        say(outcome.detail + (" The remote was not asked." if offline else ""))
    if is_match:
        return 0
    warn(outcome.detail)
    return 2 if outcome.result == anchors.UNVERIFIED else 1
