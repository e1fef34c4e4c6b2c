"""What `shim status` finds out. It never writes, and a store that does not open is one more problem."""

from dataclasses import asdict, dataclass, field
from typing import Any

from kronicle_shims import locations, times
from kronicle_shims.cli.context import Context
from kronicle_shims.errors import KronicleError, StoreDamaged, StoreGone, StoreMissing, StoreTooNew
from kronicle_shims.gate import freezes, overview, pulse
from kronicle_shims.gate.freezes import Freeze
from kronicle_shims.gate.overview import Standing
from kronicle_shims.gate.settings import Settings
from kronicle_shims.ledger import decisions, events
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.workspace import Workspace
from kronicle_shims.shims.inspect import Inspection, inspect

_LAST_DECISIONS = 8
_FIXES = {
    StoreMissing: "kronicle shim install",
    StoreGone: "kronicle shim install",
    StoreDamaged: "kronicle doctor --full",
    StoreTooNew: "upgrade kronicle",
}


@dataclass
class Status:
    everything: bool
    cwd: str
    shim_dir: str
    settings: Settings
    shims: Inspection
    data_dir: str
    store_url: str
    head: events.Head | None = None
    shared_head: events.Head | None = None
    actors: list[Standing] = field(default_factory=list)
    pending_count: int = 0
    freezes: list[Freeze] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    refusals: list[Decision] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(
        default_factory=list
    )  # What is wrong, and the command that fixes it.

    def as_json(self) -> dict[str, Any]:
        return {
            "installed": self.shims.installed,
            "dir": self.shim_dir,
            "mode": self.settings.mode,
            "tools": [asdict(tool) for tool in self.shims.tools],
            "git_hooks": [asdict(hook) for hook in self.shims.git_hooks],
            "store": {
                "dir": self.data_dir,
                "ok": self.head is not None,
                "head": self.head and self.head.as_json(),
                "shared": self.store_url or None,
                "shared_head": self.shared_head and self.shared_head.as_json(),
            },
            "pending_count": self.pending_count,
            "actors": [_actor_json(standing) for standing in self.actors],
            "freezes": [freeze.as_json() for freeze in self.freezes],
            "decisions": [decision.as_json() for decision in self.decisions],
            "refusals": [decision.as_json() for decision in self.refusals],
            "problems": [{"message": message, "fix": fix} for message, fix in self.problems],
        }


def gather(context: Context, *, everything: bool) -> Status:
    """With `everything`, all projects and all live actors; otherwise those that are blocked here."""
    shim_dir = locations.shim_dir(context.given_shim_dir)
    shims = inspect(shim_dir, context.cwd)
    url = context.store_url and locations.without_password(context.store_url)
    status = Status(everything, context.cwd, shim_dir, context.settings, shims, context.data_dir, url)
    status.problems = [(problem.message, problem.fix) for problem in shims.problems]
    _add_decisions(status, None)
    try:
        with context.open(read_only=True) as workspace:
            _add_store(status, context, workspace)
    except KronicleError as error:
        if shims.installed or not isinstance(error, StoreMissing):
            status.problems.append((str(error), _FIXES.get(type(error), "kronicle doctor")))
    return status


def _add_store(status: Status, context: Context, workspace: Workspace) -> None:
    status.head = events.head(workspace.local)
    if workspace.store_url:
        status.shared_head = events.head(workspace.library)
        _add_decisions(status, workspace)
    scope = context.scope().widened() if status.everything else context.scope()
    found, pending = overview.standings(workspace, scope, context.caller())
    status.actors = [standing for standing in found if status.everything or standing.blocked_by]
    status.pending_count = len(pending.changes())
    status.freezes = freezes.in_force(workspace, scope)
    if pending.policy_error:
        status.problems.append((pending.policy_error, "$EDITOR .kronicle.toml"))


def _add_decisions(status: Status, workspace: Workspace | None) -> None:
    shared = workspace.library if workspace else None
    try:
        status.decisions = decisions.recent(status.data_dir, shared, limit=_LAST_DECISIONS)
        since = times.iso(times.now() - times.DAY)
        day = decisions.recent(status.data_dir, shared, since=since) if status.everything else []
    except OSError as error:
        problem = (f"cannot read {error.filename}: {error.strerror}.", "kronicle doctor")
        status.problems += [] if problem in status.problems else [problem]
        return
    status.refusals = [decision for decision in day if decision.decision == pulse.DENY]


def _actor_json(standing: Standing) -> dict[str, object]:
    return {
        "actor_id": standing.actor_id,
        "host": standing.host or None,
        "active_at": times.iso(standing.active_at) if standing.active_at else None,
        "blocked_by": [
            {
                "doc_slug": stale.slug,
                "path": stale.path or None,
                "cause": stale.cause,
                "changes": len(stale.changes),
            }
            for stale in standing.blocked_by
        ],
    }
