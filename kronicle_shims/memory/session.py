"""Who is asking the ledger, and from where."""

from dataclasses import dataclass
from functools import cached_property

from kronicle_shims.gate.identity import Caller
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger.workspace import Workspace


@dataclass
class Session:
    """Make one for each call: it remembers which project `cwd` was in. The workspace can be kept."""

    workspace: Workspace
    caller: Caller
    cwd: str

    @property
    def actor(self) -> str:
        return self.caller.actor_id

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.cwd)
