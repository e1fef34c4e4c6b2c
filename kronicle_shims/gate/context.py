"""From a request to the store that it means, and to the question that it asks."""

import os

from kronicle_shims.errors import StoreGone
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.locations import COMMITS, DATABASE
from kronicle_shims.front.request import Request
from kronicle_shims.front.settings import Settings
from kronicle_shims.gate import policy
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.findings import Question
from kronicle_shims.gate.scope import Scope
from kronicle_shims.store import creation
from kronicle_shims.store.workspace import Workspace


def question(request: Request, caller: Caller, command: Command | None = None) -> Question:
    scope = Scope(command.kind.target, command.kind.git_dir) if command else Scope(request.folder())
    return Question(caller, scope, command, request.settings.fetch_seconds)


def open_workspace(
    data_dir: str, store_url: str, installed: Settings, *, create: bool = False, read_only: bool = False
) -> Workspace:
    """`create` makes a first store, but never one in place of a store that is gone: that would clear everyone."""
    if not os.path.lexists(os.path.join(data_dir, DATABASE)):
        is_reachable = os.access(data_dir, os.X_OK) or _is_absent(data_dir)
        if is_reachable and (
            data_dir == installed.data_dir or os.path.exists(os.path.join(data_dir, COMMITS))
        ):
            raise StoreGone(
                f"the store at {data_dir} is gone. An operator can restore it from a backup, "
                "or start afresh with `kronicle shim install`."
            )
        creation.refuse_foreign_folder(data_dir)
        if create:
            creation.create(data_dir)
    return Workspace(data_dir, store_url, read_only=read_only)


def binds_newcomers(scope: Scope, store_url: str) -> bool:
    """Whether a caller that has no store yet could be refused: by a policy, or by what the fleet shares."""
    return bool(store_url) or any(map(policy.exists_in, scope.projects))


def _is_absent(folder: str) -> bool:
    """As opposed to hidden from this user, or from this sandbox."""
    try:
        os.stat(folder)
    except OSError as error:
        return not isinstance(error, PermissionError)
    return not os.path.isdir(folder)
