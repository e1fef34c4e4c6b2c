"""How commands print. Users' text goes through `safe`, so that it stays text."""

import json
import os
import stat
import sys

import click

from kronicle_shims.errors import NOT_RECORDED, KronicleError
from kronicle_shims.text.display import safe


def say(text: str) -> None:
    click.echo(safe(text))


def warn(message: str) -> str:
    """Prints one line on stderr, and returns the message as it was shown."""
    line = safe(message).replace("\n", "\\n")
    click.echo(f"kronicle: {line}", err=True)
    return line


def emit_json(value: object) -> None:
    click.echo(json.dumps(value))


class Recording:
    """A read is recorded in this block only if its text went somewhere. A failure says so plainly."""

    def __enter__(self) -> None:
        if _is_null_device(sys.stdout.fileno()):
            raise KronicleError(
                "this read was not recorded: its output went to the null device. Run it where you can see it."
            )
        sys.stdout.flush()

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, KronicleError):
            error.args = (f"{NOT_RECORDED}: {error}",)


def _is_null_device(descriptor: int) -> bool:
    status = os.fstat(descriptor)
    if not stat.S_ISCHR(status.st_mode):
        return False
    if sys.platform == "win32":  # NUL is the character device that has no window.
        try:
            os.get_terminal_size(descriptor)
        except (OSError, ValueError):
            return True
        return False
    return not os.isatty(descriptor)
