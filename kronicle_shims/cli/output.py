"""How commands print. Users' text goes through `safe` or `cell`, so that it stays text."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING

import click

from kronicle_shims.text.display import safe

if TYPE_CHECKING:  # rich is slow to import, and most commands print plain lines.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text


def say(text: str) -> None:
    click.echo(safe(text))


def warn(message: str) -> str:
    """Prints one line on stderr, and returns the message as it was shown."""
    line = safe(message).replace("\n", "\\n")
    click.echo(f"kronicle: {line}", err=True)
    return line


def emit_json(value: object) -> None:
    click.echo(json.dumps(value))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def console() -> Console:
    from rich.console import Console

    # In a pipe nothing is folded, so that paths and commands can be copied and searched for.
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 1000)


def table(title: str, *columns: str) -> Table:
    from rich import box
    from rich.table import Column, Table

    folding = (Column(name, overflow="fold") for name in columns)
    heading = cell(title, "bold")
    return Table(*folding, title=heading, title_justify="left", min_width=len(heading), box=box.SIMPLE_HEAD)


def cell(text: object, style: str = "") -> Text:
    from rich.text import Text

    return Text(safe(str(text)), style=style)
