import click

from kronicle_shims.cli import options
from kronicle_shims.front.check import pulse_request
from kronicle_shims.gate import process


@click.command(
    short_help="Check a command without running it.",
    epilog="Example: kronicle pulse -- terraform apply",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("argv", nargs=-1)
@click.option(
    "--mode", type=click.Choice(["deny", "warn"]), help="Refuse, or only warn. Default: as installed."
)
@click.option(
    "--on-timeout",
    type=click.Choice(["allow", "deny"]),
    help="If the check times out. Default: as installed.",
)
@click.option(
    "--on-error", type=click.Choice(["allow", "deny"]), help="If the check breaks. Default: as installed."
)
@click.option("--all-readers", is_flag=True, help="Every live actor must have read the current text.")
@options.actor_option
@options.cwd_option
@options.data_dir_option
@options.store_option
@options.dir_option
@options.json_option
@click.pass_context
def command(click_context: click.Context, /, argv: tuple[str, ...], **values: object) -> None:
    """Decide whether a command may run, without running it: exit 0, or 77."""
    given = [option for option in click_context.command.params if values.get(option.name or "")]
    flags = {option.opts[0]: str(values[option.name or ""]) for option in given}
    process.run(pulse_request(flags, list(argv)), 0, as_json="--json" in flags)
