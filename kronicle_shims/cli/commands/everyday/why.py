import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.hindsight import looking, say_diffs, say_line
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.decide import Reason
from kronicle_shims.hindsight import narration, timeline, why
from kronicle_shims.hindsight.why import Explanation

_MOST_READS = 50


@click.command(
    short_help="Explain a decision of the gate, by default the last.", epilog="Example: kronicle why"
)
@click.argument("decision", required=False)
@json_option
@with_context(actor=False)
def command(context: Context, decision: str | None, as_json: bool) -> int:
    """Explain a decision of the gate, by default the last, and check it against the ledger."""
    with looking(context) as session:
        found = why.why(session, decision)
    if as_json:
        emit_json(found.as_json())
    else:
        _show(found, context.cwd)
    return int(found.matches is False)


def _show(found: Explanation, cwd: str) -> None:
    decision = found.decision
    say_line(f"Decision {decision.id}: {decision.decision} ({decision.reason}), at {decision.at}")
    say_line(f"  command  {decision.command or '(any command)'}")
    say_line(f"  actor    {decision.actor_id or 'not recorded'}")
    crossed = ", then ".join(decision.layers or [decision.layer])
    say_line(f"  checked  by {crossed}{f', in {decision.cwd}' if decision.cwd else ''}")
    _show_reads(found, cwd)
    _show_obstacles("What cleared it:", found)
    if earlier := found.earlier:
        before = earlier.decision
        elsewhere = "" if before.target == decision.target else f" in {before.target}"
        click.echo()
        say_line(
            f"Before that, `{before.command or '(any command)'}` was {timeline.outcome(before)}{elsewhere} "
            f"(decision {before.id}, at {before.at})."
        )
        for known in [known for known in earlier.known if known.replayed.changes][:_MOST_READS]:
            say_line(f"  it had read {narration.reading(known, before)}")
            say_line(f"    then: {narration.since(known, before)}")
        _show_obstacles("What cleared that:", earlier)
    click.echo()
    say_line(f"Recomputed from the recorded versions: {narration.verdict(found)}")
    if found.matches is False:
        say_line(narration.MISMATCH)


def _show_reads(found: Explanation, cwd: str) -> None:
    if found.known or found.decision.reason in (Reason.NO_READS, Reason.CLEAR):
        click.echo("\nIt had read:" if found.known else "\nNo recorded read bore on the command.")
    for known in found.known[:_MOST_READS]:
        say_line(f"  {narration.reading(known, found.decision)}")
        say_line(f"    then: {narration.since(known, found.decision)}")
    if rest := found.known[_MOST_READS:]:
        say_line(f"  [cut: {len(rest):,} more; --json lists all]")
    if changes := found.changes:
        click.echo("\nWhat it had not seen:")
        say_diffs(changes, cwd)


def _show_obstacles(title: str, found: Explanation) -> None:
    if found.obstacles:
        click.echo(f"\n{title}")
    for obstacle in found.obstacles:
        say_line(f"  {obstacle.describe()}")
