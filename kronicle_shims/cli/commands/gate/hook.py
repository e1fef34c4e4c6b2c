import click

from kronicle_shims.front import hook
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.front.payload import START
from kronicle_shims.hosts.hook import finish
from kronicle_shims.hosts.respond import Responder
from kronicle_shims.hosts.start import StartResponder


@click.command("hook", epilog="Example: kronicle hook claude < payload.json")
@click.argument("host", type=click.Choice(HOSTS))
@click.option(
    "--team",
    "is_team",
    is_flag=True,
    help="Make the store and the shims if they were never made. For a team's hooks.",
)
def command(host: str, is_team: bool) -> None:
    """Handle one hook event of an agent host, given as JSON on stdin.

    `kronicle setup` has the host call this. It always exits 0.
    """
    hook.run(host, None, follow=lambda *_: False, in_full=_in_full, is_team=is_team)


def _in_full(process: hook.HookProcess) -> None:
    finish(process, StartResponder if process.envelope and process.envelope.kind == START else Responder)
