import os

import click

from kronicle_shims.cli.options import dir_option, json_option
from kronicle_shims.cli.output import emit_json, warn
from kronicle_shims.front import locations
from kronicle_shims.shims import layout
from kronicle_shims.shims.env import SHELLS, default_shell, encoded


@click.command("env", epilog='Example: eval "$(kronicle shim env)"')
@dir_option
@click.option("--shell", type=click.Choice(list(SHELLS)), help="Default: sh, or powershell on Windows.")
@json_option
def command(shim_dir: str | None, shell: str | None, as_json: bool) -> None:
    """Print the shell code that puts the shims first on PATH."""
    folder = locations.shim_dir(shim_dir)
    shell = shell or default_shell()
    code = SHELLS[shell](folder)
    if not os.path.isdir(layout.markers(folder)):
        warn(f"no shims are installed in {folder}, so commands are NOT guarded. Run `kronicle shim install`.")
    if as_json:
        emit_json({"dir": folder, "shell": shell, "code": code})
    else:
        click.echo(encoded(code, shell))  # A shell runs this, so it is neither masked nor escaped.
