"""`kronicle shim explain`."""

import click

from kronicle_shims.cli.context import working_folder
from kronicle_shims.cli.options import dir_option, json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.front.request import HOST, PRE_PUSH, SHIM
from kronicle_shims.gate.context import Context
from kronicle_shims.health.explain import Explained, explain
from kronicle_shims.secrets.masking import shown_command


@click.command(
    context_settings={"allow_interspersed_args": False},
    short_help="Show how a command or an MCP call would be checked.",
    epilog="Example: kronicle shim explain 'npm test && npx wrangler deploy'",
)
@dir_option
@json_option
@click.argument("argv", nargs=-1, required=True)
def command(shim_dir: str | None, as_json: bool, argv: tuple[str, ...]) -> None:
    """Show how a command, a shell line or mcp:SERVER/TOOL is judged, and what would check it.

    Nothing is run. Give a whole line as one quoted argument.
    """
    context = Context(working_folder(None), shim_dir=shim_dir or "")
    commands = explain(argv, context.cwd, context.request.shim_folder(), context.settings)
    if as_json:
        strictest = max(commands, key=lambda found: (found.kind.world, found.kind.unsure))
        emit_json({**_fields(strictest), "commands": list(map(_fields, commands))})
        return
    for number, found in enumerate(commands):
        if len(commands) > 1:
            say(("\n" if number else "") + f"$ {shown_command(found.argv)}")
        rows = {"class": found.kind.label, "rule": found.kind.rule, "target": found.kind.target}
        for key, value in {**rows, "layers": _layers(found)}.items():
            say(f"{key + ':':<8}{value}")


def _fields(found: Explained) -> dict[str, object]:
    return {
        "command": shown_command(found.argv),
        "class": found.kind.label,
        "rule": found.kind.rule,
        "target": found.kind.target,
        "layers": found.layers,
        "hosts": found.hosts,
    }


def _layers(found: Explained) -> str:
    names = {HOST: f"the hook of {', '.join(found.hosts)}", SHIM: "the shim", PRE_PUSH: "the pre-push hook"}
    if found.layers:
        return "; ".join(names[layer] for layer in found.layers)
    if found.kind.label == "local":
        return "none, as it is not checked"
    return "none would catch it on this machine. `kronicle setup` adds the hosts' hooks and the shims."
