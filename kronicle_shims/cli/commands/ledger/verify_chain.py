import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.gate.context import Context
from kronicle_shims.health import damaged_store
from kronicle_shims.ledger.integrity.verify_store import Verification
from kronicle_shims.ledger.purge import record
from kronicle_shims.store import after_purge
from kronicle_shims.text.display import count


@click.command(
    short_help="Check every hash in the ledger, and the tables against it.",
    epilog="Example: kronicle verify-chain",
)
@click.option("--from-seq", type=click.IntRange(min=1), default=1, metavar="SEQ", help="Default: the first.")
@click.option("--to-seq", type=click.IntRange(min=1), metavar="SEQ", help="Default: the last.")
@json_option
@with_context(actor=False, cwd=False)
def command(context: Context, from_seq: int, to_seq: int | None, as_json: bool) -> int:
    """Check every event's hash, and that the rest of the store agrees with the events."""
    with progress_bar("Verifying") as progress:
        result = damaged_store.verify(context, from_seq, to_seq, progress)
    if as_json:
        emit_json(result.as_json())
    for part in filter(None, (result.local, result)):
        problems = part.problems()
        if not as_json:
            say("\n  ".join([f"FAILED: {part.store}", *problems]) if problems else _summary(part))
        if part.is_purge_unfinished:
            warn(f"{after_purge.UNFINISHED}. {after_purge.HOW_TO_FINISH}")
        if problems:
            warn(f"the store at {part.store} is damaged: {problems[0]}. See `kronicle doctor --full`.")
    return 0 if result.ok else 1


def _summary(result: Verification) -> str:
    checked = [count(result.events_checked, "event")]
    if result.replay:
        checked += [count(result.replay.checked[f"{noun}s"], noun) for noun in ("document", "block")]
    checked.append(count(sum(judged.ok for judged in result.checkpoints), "checkpoint"))
    line = f"ok: {', '.join(checked)} in {result.store}; head seq {result.head['seq']} {result.head['hash']}"
    return "\n  ".join(filter(None, (line, record.not_proved(result.purged_seqs))))
