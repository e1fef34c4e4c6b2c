"""The TEXT of a command that stores it."""

import os
import shlex
import sys

import click

from kronicle_shims import files
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger import file_text


def text_of(context: Context, given: str) -> str:
    """`-` is stdin. A file's name is refused, since only a purge could undo the mistake."""
    if given == "-":
        data = sys.stdin.buffer.read(files.MAX_BYTES + 1)
        file_text.check_size("stdin", len(data))
        return file_text.as_text("stdin", data).removesuffix("\n")
    path = os.path.join(context.cwd, os.path.expanduser(given) if given.isprintable() else given)
    if os.path.exists(path) and not os.path.isdir(path):
        name = shlex.quote(given)
        raise click.UsageError(
            f"TEXT is the name of a file, so nothing was stored. To store what is in it, give `- < {name}`. "
            f"To store the name itself, give `-` and pipe the name in."
        )
    return given
