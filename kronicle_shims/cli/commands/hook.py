import click

from kronicle_shims.hosts import hook
from kronicle_shims.hosts.events import HOSTS


@click.command("hook", epilog="Example: kronicle hook claude < payload.json")
@click.argument("host", type=click.Choice(HOSTS))
def command(host: str) -> None:
    """Handle one hook event of an agent host, given as JSON on stdin.

    `kronicle setup` has the host call this. It always exits 0.
    """
    hook.main(host, shim_dir=None)
