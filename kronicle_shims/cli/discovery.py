"""A click group whose commands are the modules of a package, imported only when they are needed."""

import difflib
import importlib
import pkgutil
from collections.abc import Mapping, Sequence
from typing import Any

import click

_SUMMARY_WIDTH = 64  # What is left of 80 columns.


class PackageGroup(click.Group):
    """With `sections`, help lists the commands under those titles, and no options.

    Each section is then a folder of the package, named for the last word of its title.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        package: str,
        sections: Mapping[str, Sequence[str]] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(name, **options)
        self.sections = sections or {}
        folders = [f"{package}.{title.split()[-1].lower()}" for title in self.sections] or [package]
        self._modules = {
            module.name.strip("_").replace("_", "-"): f"{folder}.{module.name}"
            for folder in folders
            for module in pkgutil.iter_modules(importlib.import_module(folder).__path__)
        }

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if not self.sections:
            super().format_options(ctx, formatter)
        for title, names in self.sections.items():
            with formatter.section(title):
                for name in names:
                    if command := self.get_command(ctx, name):
                        formatter.write(f"  {name:14}{command.get_short_help_str(_SUMMARY_WIDTH)}\n")

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and (meant := self._meant(ctx, args[0])):
            choices = " or ".join(f"`{ctx.command_path} {name}`" for name in meant)
            ctx.fail(f"No such command {args[0]!r}. You may mean {choices}.")
        return super().resolve_command(ctx, args)

    def _meant(self, ctx: click.Context, typed: str) -> list[str]:
        """For an unknown name: the commands of that name one level down, or else the closest spelling."""
        names = self.list_commands(ctx)
        if typed in names or typed.startswith("-"):
            return []
        below = [
            f"{name} {typed}"
            for name in names
            if isinstance(group := self.get_command(ctx, name), click.Group)
            and typed in group.list_commands(ctx)
        ]
        return below or difflib.get_close_matches(typed, names, n=1, cutoff=0.75)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._modules:
            return None
        command: click.Command = importlib.import_module(self._modules[cmd_name]).command
        return command
