import os

import click

from kronicle_shims.cli.context import working_folder
from kronicle_shims.cli.options import cwd_option, json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.errors import KronicleError, Refused
from kronicle_shims.files import write_atomic
from kronicle_shims.gate import policy, policy_syntax
from kronicle_shims.git import projects


@click.command(epilog="Example: kronicle init")
@cwd_option
@json_option
def command(cwd: str | None, as_json: bool) -> None:
    """Write a commented .kronicle.toml, this repository's policy."""
    project = projects.current(working_folder(cwd))
    if project is None:
        raise KronicleError("this folder is in no git repository. Run `kronicle init` inside one.")
    path = os.path.join(project.root, policy.FILE_NAME)
    if os.path.lexists(path):
        raise Refused(f"{path} exists, and was left alone. Edit it instead.")
    write_atomic(path, policy_syntax.TEMPLATE.encode(), 0o644)
    if as_json:
        emit_json({"path": path})
    else:
        say(f"Wrote {path}. Edit it, then commit it.")
