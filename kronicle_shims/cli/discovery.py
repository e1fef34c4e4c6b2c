"""A click group whose commands are the modules of a package, imported only when they are needed."""

import importlib
import pkgutil
from collections.abc import Mapping, Sequence
from typing import Any

import click

_SUMMARY_WIDTH = 64  # What is left of 80 columns.


class PackageGroup(click.Group):
    """With `sections`, help lists the commands under those titles, and no options."""

    def __init__(
        self,
        name: str | None = None,
        *,
        package: str,
        sections: Mapping[str, Sequence[str]] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(name, **options)
        self.package = package
        self.sections = sections or {}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if not self.sections:
            super().format_options(ctx, formatter)
        for title, names in self.sections.items():
            with formatter.section(title):
                for name in names:
                    if command := self.get_command(ctx, name):
                        formatter.write(f"  {name:14}{command.get_short_help_str(_SUMMARY_WIDTH)}\n")

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(importlib.import_module(self.package).__path__)
        return sorted(module.name.strip("_").replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = "import_" if cmd_name == "import" else cmd_name.replace("-", "_")
        command: click.Command = importlib.import_module(f"{self.package}.{module}").command
        return command
