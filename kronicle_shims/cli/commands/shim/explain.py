"""`kronicle shim explain`."""

import os

import click

from kronicle_shims.cli.context import working_folder
from kronicle_shims.cli.options import dir_option, json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.gate.command import classify
from kronicle_shims.gate.context import Context


@click.command(
    context_settings={"allow_interspersed_args": False},
    epilog="Example: kronicle shim explain -- git -C infra push",
)
@dir_option
@json_option
@click.argument("argv", nargs=-1, required=True)
def command(shim_dir: str | None, as_json: bool, argv: tuple[str, ...]) -> None:
    """Show a command's class, rule and target, without running it."""
    context = Context(working_folder(None), shim_dir=shim_dir or "")
    found = classify(argv, context.cwd, os.environ, context.settings.world)
    report = {"class": "world" if found.world else "local", "rule": found.rule, "target": found.target}
    if as_json:
        emit_json(report)
        return
    for key, value in report.items():
        say(f"{key + ':':<8}{value}")
