import os
import signal
import sys

import click

from kronicle_shims.hosts.run import run_guarded


@click.command(
    "run",
    context_settings={"allow_interspersed_args": False},
    short_help="Run any agent with the shims and its instruction files guarded.",
    epilog="Example: kronicle run -- aider",
)
@click.option("--actor", metavar="NAME", help="The agent's name. Default: a new one.")
@click.argument("argv", nargs=-1, required=True, metavar="COMMAND...", type=click.UNPROCESSED)
def command(actor: str | None, argv: tuple[str, ...]) -> None:
    """Run an agent with the shims first on PATH, and its instruction files recorded as read."""
    status = run_guarded(argv, actor)
    if status < 0:  # Die as it died, so that the caller's shell sees the same.
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status)
