"""From a request to the store that it means, and to the question that it asks."""

import os
from collections.abc import Mapping
from contextlib import suppress

from kronicle_shims.errors import KronicleError, StoreGone, StoreMissing
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.locations import COMMITS, DATABASE, read_config
from kronicle_shims.front.request import HOST, PULSE, Request
from kronicle_shims.front.settings import Settings
from kronicle_shims.gate import clearance, policy
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.findings import Pending, Question
from kronicle_shims.gate.own_changes import call
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.store import creation
from kronicle_shims.store.workspace import Workspace


def question(request: Request, caller: Caller, command: Command | None = None) -> Question:
    scope = Scope(command.kind.target, command.kind.git_dir) if command else Scope(request.folder())
    # A host's hook comes before its tool call or after it.
    running = None if request.layer == HOST else call.running(request.store_folder(), caller.actor_id)
    return Question(caller, scope, command, request.settings.fetch_seconds, call=running)


def open_if_any(request: Request, *, create: bool) -> Workspace | None:
    """None where there has never been a store, and nothing could be pending."""
    try:
        return open_store(request, create=create)
    except StoreGone:
        raise
    except StoreMissing:
        return None


def open_despite_rollback(request: Request) -> Workspace:
    """Read-only, for examining a store that has lost its newest writes."""
    return Workspace(request.store_folder(), request.store_url(), read_only=True, trust_rollback=True)


def open_store(request: Request, *, create: bool = False, read_only: bool = False) -> Workspace:
    """`create` makes a first store, but never one in place of a store that is gone: that would clear everyone."""
    data_dir, store_url, installed = request.store_folder(), request.store_url(), request.settings
    if not os.path.lexists(os.path.join(data_dir, DATABASE)):
        is_reachable = os.access(data_dir, os.X_OK) or _is_absent(data_dir)
        if is_reachable and (
            data_dir == installed.data_dir
            or os.path.exists(os.path.join(data_dir, COMMITS))
            or _config_remembers(request)
        ):
            raise StoreGone(
                f"the store at {data_dir} is gone. An operator can restore it from a backup, "
                "or start afresh with `kronicle shim install`."
            )
        creation.refuse_foreign_folder(data_dir)
        if create or store_url:  # A machine that is new to a fleet has a ledger all the same.
            creation.create(data_dir)
    return Workspace(data_dir, store_url, read_only=read_only)


def binds_newcomers(scope: Scope) -> bool:
    """Whether a policy could refuse a caller that has no store yet."""
    return any(map(policy.exists_in, scope.projects))


class Context:
    """A typed command's request, or an MCP call's. Closing a store that it opened renews the clearance."""

    def __init__(
        self, cwd: str, *, data_dir: str = "", store: str | None = None, actor: str = "", shim_dir: str = ""
    ) -> None:
        self.cwd = cwd
        self.request = request = Request([], PULSE, None)
        request.cwd, request.actor, request.shim_dir = cwd, actor, shim_dir
        request.data_dir, request.store = data_dir, store

    @property
    def settings(self) -> Settings:
        return self.request.settings

    @property
    def data_dir(self) -> str:
        return self.request.store_folder()

    @property
    def store_url(self) -> str:
        return self.request.store_url()

    def anew(self, actor: str | None = None, env: Mapping[str, str] = os.environ) -> "Context":
        """For one call to a server, which outlives changes to the install."""
        given = self.request
        actor = actor or given.actor
        fresh = Context(
            self.cwd, data_dir=given.data_dir, store=given.store, actor=actor, shim_dir=given.shim_dir
        )
        fresh.request.env = env
        return fresh

    def without_fleet(self) -> "Context":
        local = self.anew(env=self.request.env)
        local.request.is_local_only = True
        return local

    def for_transfer(self) -> "Context":
        """To an export or an import, `--store ""` names this machine's own ledger."""
        return self.without_fleet() if self.request.store == "" else self

    def open(self, *, create: bool = False, read_only: bool = False) -> Workspace:
        return self._renewing(open_store(self.request, create=create, read_only=read_only))

    def open_for_pending(self) -> Workspace | None:
        workspace = open_if_any(self.request, create=binds_newcomers(self.scope()))
        return workspace and self._renewing(workspace)

    def caller(self) -> Caller:
        return self.request.caller()

    def reader(self, tool: str = "kronicle") -> Caller:
        return self.request.reader(tool)

    def scope(self) -> Scope:
        return Scope(self.cwd)

    def path(self, given: str) -> str:
        return os.path.join(self.cwd, given)

    def question(self, caller: Caller) -> Question:
        return question(self.request, caller)

    def pending(self, workspace: Workspace, caller: Caller, renew: Renew = Renew.WHEN_DUE) -> Pending:
        return collect(workspace, self.question(caller)._replace(renew=renew), partial=True)

    def _renewing(self, workspace: Workspace) -> Workspace:
        """Or the first command after a read would need the full check."""

        def renew() -> None:
            changed = workspace.local.changed_actors
            with suppress(KronicleError):
                if changed and (reader := self.reader()).actor_id in changed:
                    clearance.renew(workspace, self.question(reader))

        workspace.before_close = renew
        return workspace


def _config_remembers(request: Request) -> bool:
    """A team's hooks run where there is no install, or where it went with the store."""
    if request.layer != HOST or request.settings.data_dir:
        return False
    return not {"data_dir", "shim_dir"}.isdisjoint(read_config())


def _is_absent(folder: str) -> bool:
    """As opposed to hidden from this user, or from this sandbox."""
    try:
        os.stat(folder)
    except OSError as error:
        return not isinstance(error, PermissionError)
    return not os.path.isdir(folder)
