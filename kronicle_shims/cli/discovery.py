"""A click group whose commands are the modules of a package, imported only when they are needed."""

import importlib
import pkgutil
from collections.abc import Mapping, Sequence
from typing import Any

import click


class PackageGroup(click.Group):
    """Help lists the commands by `sections`, each with the example that its epilog gives."""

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

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        names = self.list_commands(ctx)
        rest = [name for name in names if not any(name in listed for listed in self.sections.values())]
        width = max(map(len, names)) + 2
        for title, listed in {**self.sections, "Commands": rest}.items():
            if not listed:
                continue
            with formatter.section(title):
                for name in listed:
                    if command := self.get_command(ctx, name):
                        example = (command.epilog or "").removeprefix("Example: ").partition("\n")[0]
                        formatter.write(f"  {name:{width}}{command.get_short_help_str(96)}\n")
                        formatter.write(f"  {'':{width}}  $ {example}\n")

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(importlib.import_module(self.package).__path__)
        return sorted(module.name.strip("_").replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = "import_" if cmd_name == "import" else cmd_name.replace("-", "_")
        command: click.Command = importlib.import_module(f"{self.package}.{module}").command
        return command
