import importlib.util
import re

import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.output import warn
from kronicle_shims.errors import KronicleError, how_to_install
from kronicle_shims.gate.context import Context
from kronicle_shims.mcp import tokens
from kronicle_shims.mcp.clearances import Renewals
from kronicle_shims.mcp.pool import Pool

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8765
_HOST = r"([\w.-]+|\[[0-9a-f:.]+\])(:\d+)?"


def _hosts(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    if not all(re.fullmatch(_HOST, host, re.IGNORECASE) for host in given):
        raise click.BadParameter("give a name such as ledger.example.com, with no scheme or wildcard")
    return given


def _origins(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    """As a browser writes them: in lower case, with no path and no default port."""
    origins = [origin.lower().rstrip("/") for origin in given]
    if not all(re.fullmatch(f"[a-z][a-z0-9+.-]*://{_HOST}", origin) for origin in origins):
        raise click.BadParameter("give an origin such as https://app.example.com, with no path or wildcard")
    return tuple(origin.removesuffix(":443" if origin.startswith("https:") else ":80") for origin in origins)


@click.command(epilog="Example: kronicle serve --http --port 8765")
@click.option("--core", is_flag=True, help="Serve only the six core tools.")
@click.option("--read-only", is_flag=True, help="Serve no tool that writes. Reads are still recorded.")
@click.option("--http", "over_http", is_flag=True, help="Serve HTTP instead of stdio. Needs a bearer token.")
@click.option("--host", metavar="ADDRESS", help=f"Listen here. Default: {DEFAULT_HOST}.")
@click.option("--port", type=click.IntRange(0, 65535), help=f"0 picks a free one. Default: {DEFAULT_PORT}.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", callback=_hosts, help="Accept this Host header too."
)
@click.option(
    "--allow-origin", multiple=True, metavar="URL", callback=_origins, help="Accept this Origin header too."
)
@click.option("--bearer-file", metavar="FILE", help="Accept the token in this file, with write scope.")
@with_context()
def command(
    context: Context,
    core: bool,
    read_only: bool,
    over_http: bool,
    host: str | None,
    port: int | None,
    allow_host: tuple[str, ...],
    allow_origin: tuple[str, ...],
    bearer_file: str | None,
) -> None:
    """Serve the ledger to agents over MCP."""
    if not over_http and (host or port is not None or allow_host or allow_origin or bearer_file):
        raise click.UsageError("--host, --port, --allow-host, --allow-origin and --bearer-file need --http.")
    if importlib.util.find_spec("mcp") is None:
        raise KronicleError(f"the MCP SDK is not installed. To get it, {how_to_install('mcp')}.")
    context.reader(), context.store_url  # A bad flag fails now, rather than at each call.
    from kronicle_shims.mcp import http, server, stdio  # The SDK is an extra, and `--help` loads this module.

    pool = Pool(lambda create: context.anew().open(create=create))
    service = server.Service(pool, Renewals(), context, core, read_only)
    with pool.running(), service.renewals.running():
        if not over_http:
            stdio.serve(service.server())
            return
        _prepare_token(context.data_dir, bearer_file)
        door = http.Door(
            (host or DEFAULT_HOST).strip("[]"),
            DEFAULT_PORT if port is None else port,
            allow_host,
            allow_origin,
            lambda secret: tokens.scope_of(context.data_dir, secret, bearer_file),
        )
        http.serve(service.server(), door, lambda url: warn(f"serving {url}"))


def _prepare_token(data_dir: str, bearer_file: str | None) -> None:
    if bearer_file:
        tokens.read_bearer_file(bearer_file)
    elif path := tokens.create_first(data_dir):
        warn(f"made a first token, with write scope, in {path}")
