from typing import Any

import click

from kronicle_shims.cli.options import data_dir_option, dir_option, json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.shims.env import activation
from kronicle_shims.shims.install import Installed, install
from kronicle_shims.shims.options import InstallRequest
from kronicle_shims.store.address import without_password
from kronicle_shims.text.display import count
from kronicle_shims.text.moments import parse_duration

_POLICY = click.Choice(["allow", "deny"])


def _split(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
    return ",".join(given).split(",") if given else None


_LIST: dict[str, Any] = {"multiple": True, "callback": _split}


@click.command("install", epilog='Example: kronicle shim install --git-hook --world "make sync"')
@dir_option
@data_dir_option
@click.option("--add", metavar="A,B", help="Shim these tools too.", **_LIST)
@click.option("--drop", metavar="A,B", help="Do not shim these.", **_LIST)
@click.option(
    "--commands",
    metavar="A,B",
    help='Shim exactly these, or with "" every installed tool that has rules.',
    **_LIST,
)
@click.option(
    "--world", metavar="WORDS,...", help='More to check, such as "make sync" or "mcp:wiki/*".', **_LIST
)
@click.option("--local", metavar="WORDS,...", help="What is never checked, written as for --world.", **_LIST)
@click.option(
    "--unknown",
    type=click.Choice(["allow", "check"]),
    help="Whether a host's hook checks programs that no rule knows. Default: allow.",
)
@click.option(
    "--mode", type=click.Choice(["deny", "warn"]), help="Refuse a stale command, or only warn. Default: deny."
)
@click.option("--on-timeout", type=_POLICY, help="When the check times out. Default: allow.")
@click.option("--on-error", type=_POLICY, help="When the check breaks. Default: allow.")
@click.option(
    "--pending-actor",
    "pending_actors",
    metavar="A,B",
    help="Check these actors' reads, whoever calls.",
    **_LIST,
)
@click.option("--all-readers/--no-all-readers", default=None, help="Check the reads of every live actor.")
@click.option("--git-hook/--no-git-hook", default=None, help="Add or remove this repository's pre-push hook.")
@click.option("--shared-hooks", is_flag=True, help="Let --git-hook change a shared or committed folder.")
@click.option("--move", is_flag=True, help="Move the shims and the config out of the store's folder.")
@click.option("--windows/--no-windows", default=None, help="Also write .cmd and .ps1. Default on Windows.")
@click.option(
    "--fetch",
    metavar="DURATION",
    help="Fetch the policy's upstream before a check, at most this often, as in 5m. 0 is never.",
)
@click.option("--store", metavar="URL", help='Use a shared store, or with "" the local one.')
@json_option
def command(fetch: str | None, as_json: bool, **options: Any) -> None:
    """Write the shims and create the store.

    It remembers the options of earlier installs. An empty value clears a list.
    """
    request = InstallRequest(fetch_seconds=None if fetch is None else parse_duration(fetch), **options)
    done = install(request)
    if request.store and without_password(request.store) != request.store:
        warn("the password in --store was not saved. Give it in PGPASSWORD or ~/.pgpass.")
    if as_json:
        where = {"dir": done.shim_dir, "data_dir": done.data_dir}
        emit_json(
            {
                **where,
                "tools": done.tools,
                "removed": done.removed,
                "git_hooks": done.git_hooks,
                "notes": done.notes,
            }
        )
    else:
        _describe(done)


def _describe(done: Installed) -> None:
    say(f"Installed {count(len(done.tools), 'shim')} in {done.shim_dir}: {', '.join(done.tools) or 'none'}")
    if done.removed:
        say(f"Removed {count(len(done.removed), 'shim')}: {', '.join(done.removed)}")
    say(f"Store: {done.data_dir} ({done.mode} mode)")
    for line in [*(f"Hook: {path}" for path in done.git_hooks), *done.notes]:
        say(line)
    say(f"To guard your own shell, run this now and put it at the end of its profile:\n  {activation()}")
