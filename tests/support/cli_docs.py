"""Writes the reference in docs/cli.md from the commands themselves: `python -m tests.support.cli_docs`."""

from pathlib import Path

import click

from kronicle_shims.cli.main import SECTIONS, root

PAGE = Path(__file__).parents[2] / "docs/cli.md"
MARK = "<!-- The rest is written by `python -m tests.support.cli_docs`. -->\n"
SHARED = ("--help", "--json", "--data-dir", "--store", "--cwd")


def commands(group=root, path=()):
    """Every command that runs, with the words that name it."""
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def reference():
    found = list(commands())
    lines = []
    for title, names in SECTIONS.items():
        lines += ["", f"## {title}", "", "| Command | Does | Options |", "|---|---|---|"]
        lines += [_row(path, command) for name in names for path, command in found if path[0] == name]
    return "\n".join(lines) + "\n"


def _row(path, command):
    usage = " ".join([*path, *command.collect_usage_pieces(click.Context(command))[1:]])
    options = [param for param in command.params if isinstance(param, click.Option) and not param.hidden]
    flags = " ".join(f"`{option.opts[0]}`" for option in options if option.opts[0] not in SHARED)
    cells = (f"`kronicle {usage}`", command.get_short_help_str(200), flags)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def page():
    return PAGE.read_text().partition(MARK)[0] + MARK + reference()


if __name__ == "__main__":
    PAGE.write_text(page())
