"""From flags and the environment to a workspace, a caller and a scope."""

import functools
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import click

from kronicle_shims.cli.options import actor_option, cwd_option, data_dir_option, store_option
from kronicle_shims.errors import KronicleError, StoreGone, StoreMissing
from kronicle_shims.front import identity, locations, settings
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.settings import Settings
from kronicle_shims.gate import clearance, context
from kronicle_shims.gate.findings import Pending, Question
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.store.workspace import Workspace


@dataclass
class Context:
    given_data_dir: str | None
    given_store: str | None
    cwd: str
    actor: str | None
    given_shim_dir: str | None = None
    is_local_only: bool = False

    @functools.cached_property
    def settings(self) -> Settings:
        return settings.load(locations.shim_dir(self.given_shim_dir)) or Settings()

    @property
    def data_dir(self) -> str:
        """With --dir, the store that those shims remember."""
        return locations.data_dir(
            self.given_data_dir, self.settings.data_dir if self.given_shim_dir else None
        )

    @property
    def store_url(self) -> str:
        if self.is_local_only:
            return ""
        return locations.store_url(self.given_store, self.settings.store if self.given_shim_dir else None)

    def without_fleet(self) -> "Context":
        return replace(self, is_local_only=True)

    def open(self, *, create: bool = False, read_only: bool = False) -> Workspace:
        """A machine that is new to a fleet has no store of its own yet, and there is a ledger all the same."""
        url = self.store_url
        workspace = context.open_workspace(
            self.data_dir, url, self.settings, create=create or bool(url), read_only=read_only
        )
        workspace.before_close = lambda: self._renew_clearance(workspace)
        return workspace

    def open_for_pending(self) -> Workspace | None:
        """None where there has never been a store, and nothing could be pending."""
        try:
            return self.open(create=context.binds_newcomers(self.scope(), self.store_url))
        except StoreGone:
            raise
        except StoreMissing:
            return None

    def caller(self) -> Caller:
        """Whom the gate would take this caller for."""
        named = [self.actor] if self.actor is not None else self.settings.pending_actors
        caller = identity.identify(os.environ, named, terminal=sys.stderr.isatty(), data_dir=self.data_dir)
        caller.all_readers = self.settings.all_readers
        return caller

    def reader(self, env: Mapping[str, str] = os.environ, tool: str = "kronicle") -> Caller:
        """Whose reads and writes these are. An installed `--pending-actor` gets those of no other identity.

        A terminal makes no difference: a person may be pasting what a script's refusal printed.
        """
        named = [] if self.actor is None else [self.actor]
        caller = identity.identify(env, named, terminal=False, data_dir=self.data_dir, tool=tool)
        if caller.is_anonymous and not caller.explicit and len(self.settings.pending_actors) == 1:
            return Caller(self.settings.pending_actors)
        return caller

    def scope(self) -> Scope:
        return Scope(self.cwd)

    def path(self, given: str) -> str:
        return os.path.join(self.cwd, given)

    def pending(self, workspace: Workspace, caller: Caller) -> Pending:
        return collect(workspace, self.question(caller), partial=True)

    def question(self, caller: Caller) -> Question:
        return Question(caller, self.scope(), fetch_seconds=self.settings.fetch_seconds)

    def _renew_clearance(self, workspace: Workspace) -> None:
        """Or the first command after a read would need the full check."""
        with suppress(KronicleError):
            if (
                workspace.local.changed_actors
                and (reader := self.reader()).actor_id in workspace.local.changed_actors
            ):
                clearance.renew(workspace, self.question(reader))


def with_context(
    *, actor: bool = True, cwd: bool = True
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds --data-dir and --store, and --actor and --cwd unless told not to. Passes a Context first."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(data_dir: str | None, store: str | None, **options: Any) -> Any:
            folder = working_folder(options.pop("cwd", None))
            named = options.pop("actor") if actor else None
            return function(Context(data_dir, store, folder, named, options.pop("shim_dir", None)), **options)

        for option in [store_option, data_dir_option] + [cwd_option] * cwd + [actor_option] * actor:
            call = option(call)
        return call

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
    in_host = any(
        os.environ.get(name)
        for names in (*identity.MARKERS.values(), *identity.SESSION_VARIABLES.values())
        for name in names
    )
    if not operator and (in_host or not (sys.stdin.isatty() or sys.stderr.isatty())):
        raise KronicleError(f"{what} is an operator's decision. Run it at a terminal, or pass --operator.")
    return identity.identify(os.environ, terminal=True).actor_id
