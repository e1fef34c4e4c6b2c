"""The options that say which store, folder and actor a command means."""

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

import click

from kronicle_shims.cli.options import actor_option, cwd_option, data_dir_option, store_option
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import calls, identity
from kronicle_shims.gate.context import Context


def with_context(
    *, actor: bool = True, cwd: bool = True
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds --data-dir and --store, and --actor and --cwd unless told not to. Passes a Context first."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(data_dir: str | None, store: str | None, **options: Any) -> Any:
            named = options.pop("actor") if actor else None
            context = Context(
                working_folder(options.pop("cwd", None)),
                data_dir=data_dir or "",
                store=store,
                actor="" if named is None else calls.valid_actor(named),
                shim_dir=options.pop("shim_dir", None) or "",
            )
            return function(context, **options)

        call = data_dir_option(store_option(call))
        if cwd:
            call = cwd_option(call)
        return actor_option(call) if actor else call

    return decorate


def working_folder(given: str | None) -> str:
    try:
        return os.path.realpath(given or os.curdir)
    except FileNotFoundError:
        raise KronicleError("the current folder has been deleted. Change to another.", code="io") from None


operator_option = click.option(
    "--operator", is_flag=True, help="Confirm that an operator is asking, where there is no terminal."
)


def require_operator(operator: bool, what: str) -> str:
    """Returns who the operator is. An agent host's shell can have a terminal, so there it does not count."""
    in_host = identity.hosts_in(os.environ)
    if not operator and (in_host or not (sys.stdin.isatty() or sys.stderr.isatty())):
        raise KronicleError(f"{what} is an operator's decision. Run it at a terminal, or pass --operator.")
    return identity.identify(os.environ, terminal=True).actor_id
