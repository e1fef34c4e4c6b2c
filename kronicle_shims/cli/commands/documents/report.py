import sys
from contextlib import nullcontext

import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.hindsight import at_option, looking, since_option, whose_option
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.gate.context import Context
from kronicle_shims.hindsight.report import contents, page
from kronicle_shims.hindsight.snapshot import take_snapshot
from kronicle_shims.hindsight.timeline import Window
from kronicle_shims.ledger.transfer import destination
from kronicle_shims.text.display import count


@click.command(epilog="Example: kronicle report --out week.html --since 7d")
@click.option("--out", required=True, metavar="FILE", help="Where to write the page; - for stdout.")
@since_option
@at_option
@whose_option
@json_option
@with_context(actor=False)
def command(
    context: Context, out: str, since: str | None, at: str | None, actor: str | None, as_json: bool
) -> None:
    """Write one self-contained HTML page, for an incident or a review."""
    window, to_stdout = Window.parse(since, at, actor), out in ("-", "/dev/stdout")
    if to_stdout and as_json:
        raise click.UsageError("--json and the page cannot share stdout.")
    with looking(context) as session, take_snapshot(session) as snapshot:
        found = contents.gather(snapshot, window)
    path, html = context.path(out), page.render(found, context.cwd)
    # A slip such as `--out runbook.md` must not cost the runbook.
    start = b"" if out.lower().endswith((".html", ".htm")) else html[: html.index(b"</title>")]
    with nullcontext(sys.stdout.buffer) if to_stdout else destination.output(path, start, "a report") as file:
        file.write(html)
        file.flush()
    for notice in found.notices:
        warn(notice)
    if as_json:
        emit_json({"path": path, **found.as_json()})
    elif not to_stdout:
        figures = (count(found.counts[f"{noun}s"], noun) for noun in ("decision", "refusal", "warning"))
        say(f"Wrote {out}: {', '.join(figures)}.")
