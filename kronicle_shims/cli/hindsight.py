"""What the commands that look back have in common."""

import contextlib
import textwrap
from collections.abc import Iterator

import click

from kronicle_shims.gate import refusal
from kronicle_shims.gate.change import Change
from kronicle_shims.gate.context import Context
from kronicle_shims.memory.session import Session
from kronicle_shims.text.display import safe

since_option = click.option("--since", metavar="TIME", help="From this time: ISO 8601, or a span such as 2h.")
at_option = click.option("--at", metavar="TIME", help="Up to this time, written like --since.")
whose_option = click.option("--actor", metavar="NAME", help="Only what this actor did.")


@contextlib.contextmanager
def looking(context: Context) -> Iterator[Session]:
    with context.open(read_only=True) as workspace:
        yield Session.of(context, workspace)


def line(text: str) -> str:
    """A reason or a name with a line break in it must not pass for a second entry."""
    return safe(text).replace("\n", "\\n")


def say_line(text: str) -> None:
    click.echo(line(text))


def say_diffs(changes: list[Change], cwd: str) -> None:
    """As a refusal has them."""
    if changes:
        diffs = refusal.diffs(changes, cwd, refusal.MAX_BYTES, colour=True)
        click.echo(textwrap.indent(diffs, "    ", lambda row: row.endswith("\n")), nl=False)
