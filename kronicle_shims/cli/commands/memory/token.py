import click

from kronicle_shims.cli.options import data_dir_option, json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.tables import cell, console, table
from kronicle_shims.front import locations
from kronicle_shims.mcp import tokens


@click.group(epilog="Example: kronicle token new --scope read --name dashboard")
def command() -> None:
    """Make, list and revoke the bearer tokens of `serve --http`."""


@command.command(epilog="Example: kronicle token new --scope write --name ci")
@click.option(
    "--scope", type=click.Choice([tokens.READ, tokens.WRITE]), default=tokens.READ, help="Default: read."
)
@click.option("--name", default="", help="What it is for.")
@data_dir_option
@json_option
def new(scope: str, name: str, data_dir: str | None, as_json: bool) -> None:
    """Print a new token. Only its hash is kept."""
    token, secret = tokens.create(locations.data_dir(data_dir), name, scope)
    if as_json:
        emit_json({**vars(token), "token": secret})
    else:
        click.echo(secret)
        warn(f"made {token.id}, with {scope} scope. It cannot be shown again.")


@command.command("list", epilog="Example: kronicle token list --json")
@data_dir_option
@json_option
def list_tokens(data_dir: str | None, as_json: bool) -> None:
    """List the tokens, without their secrets."""
    found = tokens.listed(locations.data_dir(data_dir))
    if as_json:
        emit_json({"tokens": [vars(token) for token in found]})
    elif found:
        shown = table("Tokens", "Id", "Name", "Scope", "Created")
        for token in found:
            shown.add_row(*map(cell, vars(token).values()))
        console().print(shown)
    else:
        say("No tokens yet.")


@command.command(epilog="Example: kronicle token revoke ci")
@click.argument("name", metavar="ID|NAME|TOKEN")
@data_dir_option
@json_option
def revoke(name: str, data_dir: str | None, as_json: bool) -> None:
    """Revoke a token. A running server refuses its next request."""
    token = tokens.revoke(locations.data_dir(data_dir), name)
    if as_json:
        emit_json(vars(token))
    else:
        say(f"Revoked {token.id}.")
