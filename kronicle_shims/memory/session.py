"""Who is asking the ledger, and from where; and an answer that becomes a read once it has been delivered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypedDict, TypeVar

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.identity import Caller
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.scope import Scope
from kronicle_shims.store.workspace import Workspace


class _Warned(TypedDict):
    warnings: list[str]


Result = TypeVar("Result", bound=_Warned)


@dataclass
class Session:
    """Make one for each call: it remembers which project `cwd` was in. The workspace can be kept."""

    workspace: Workspace
    caller: Caller
    cwd: str
    fetch_seconds: int = 0  # As installed with `--fetch`.

    @classmethod
    def of(cls, context: Context, workspace: Workspace, tool: str = "kronicle") -> "Session":
        return cls(workspace, context.reader(tool), context.cwd, context.settings.fetch_seconds)

    @property
    def actor(self) -> str:
        return self.caller.actor_id

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.cwd)


@dataclass
class Served(Generic[Result]):
    """Call `record` once the text of `result` has gone somewhere."""

    result: Result
    record: Callable[[], None]

    def record_or_warn(self) -> None:
        try:
            self.record()
        except KronicleError as error:
            self.result["warnings"].append(f"this read was not recorded: {error}")
