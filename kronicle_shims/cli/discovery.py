"""A click group whose commands are the modules of a package, imported only when they are needed."""

from __future__ import annotations

import importlib
import pkgutil
from typing import Any

import click


class PackageGroup(click.Group):
    def __init__(self, name: str | None = None, *, package: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(importlib.import_module(self.package).__path__)
        return sorted(module.name.strip("_").replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = "import_" if cmd_name == "import" else cmd_name.replace("-", "_")
        command: click.Command = importlib.import_module(f"{self.package}.{module}").command
        return command
