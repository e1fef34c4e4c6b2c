"""What `shim status` finds out. It records nothing, and a store that does not open is one more problem."""

import os
from dataclasses import asdict, dataclass, field
from typing import Any

from kronicle_shims import times
from kronicle_shims.errors import KronicleError, StoreDamaged, StoreGone, StoreMissing, StoreTooNew
from kronicle_shims.front import log
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.settings import Settings
from kronicle_shims.gate import freezes, policy, readers
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.decide import Outcome
from kronicle_shims.gate.findings import Pending, Question, Stale
from kronicle_shims.gate.freezes import Freeze
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.health import hosts, machines
from kronicle_shims.health.finding import Finding
from kronicle_shims.health.hosts import HostState
from kronicle_shims.health.machines import Machine
from kronicle_shims.health.shims import Inspection, inspect
from kronicle_shims.hindsight import same_command
from kronicle_shims.ledger import events
from kronicle_shims.ledger.decisions import Decision
from kronicle_shims.ledger.readers import actors
from kronicle_shims.store.address import without_password
from kronicle_shims.store.workspace import Workspace

_LAST_DECISIONS = 8
_FIXES = {
    StoreMissing: "kronicle shim install",
    StoreGone: "kronicle shim install",
    StoreDamaged: "kronicle doctor --full",
    StoreTooNew: "upgrade kronicle",
}


@dataclass
class LiveActor:
    """One actor. `active_at` is 0 for a caller that has read nothing."""

    actor_id: str
    host: str
    active_at: int
    blocked_by: list[Stale]


@dataclass
class ShimStatus:
    everything: bool
    cwd: str
    shim_dir: str
    settings: Settings
    shims: Inspection
    data_dir: str
    store_url: str
    hosts: list[HostState]
    head: events.Head | None = None
    shared_head: events.Head | None = None
    actors: list[LiveActor] = field(default_factory=list)
    machines: list[Machine] = field(default_factory=list)
    pending_count: int = 0
    freezes: list[Freeze] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    refusals: list[Decision] = field(default_factory=list)
    problems: list[Finding] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {
            "installed": self.shims.installed,
            "dir": self.shim_dir,
            "mode": self.settings.mode,
            "hosts": [host.as_json() for host in self.hosts],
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
            "actors": [_actor_json(live) for live in self.actors],
            "machines": [asdict(machine) for machine in self.machines],
            "freezes": [freeze.as_json() for freeze in self.freezes],
            "decisions": [decision.as_json() for decision in self.decisions],
            "refusals": [decision.as_json() for decision in self.refusals],
            "problems": [{"message": problem.message, "fix": problem.command} for problem in self.problems],
        }


def gather(context: Context, *, everything: bool) -> ShimStatus:
    """With `everything`, all projects and all live actors; otherwise those that are blocked here."""
    shim_dir = context.request.shim_folder()
    states = hosts.states(context)
    shims = inspect(shim_dir, context.cwd, is_bystander=hosts.is_bystander(states))
    url = context.store_url and without_password(context.store_url)
    status = ShimStatus(
        everything, context.cwd, shim_dir, context.settings, shims, context.data_dir, url, states
    )
    status.problems = list(shims.problems)
    _add_decisions(status, None)
    # Where the fleet's ledger fails, what this machine knows by itself still blocks.
    for source in (context, context.without_fleet()) if url else (context,):
        try:
            with source.open(read_only=True) as workspace:
                _add_store(status, source, workspace)
            break
        except KronicleError as error:
            if shims.installed or url or not isinstance(error, StoreMissing):
                _add_problem(status, "store", str(error), _FIXES.get(type(error), "kronicle doctor"))
    return status


def _add_problem(status: ShimStatus, check: str, message: str, command: str) -> None:
    if (problem := Finding.fixed_by(check, message, command)) not in status.problems:
        status.problems.append(problem)


def _add_store(status: ShimStatus, context: Context, workspace: Workspace) -> None:
    status.head = events.head(workspace.local)
    if workspace.store_url:
        status.shared_head = events.head(workspace.library)
        _add_decisions(status, workspace)
        status.machines = machines.of_fleet(workspace.library) if status.everything else []
    scope = context.scope().widened() if status.everything else context.scope()
    found, pending = _live_actors(workspace, scope, context.caller())
    if status.everything:
        _add_policies(status, context, found, pending)
    status.actors = [live for live in found if status.everything or live.blocked_by]
    status.pending_count = len(pending.changes(stale for live in found for stale in live.blocked_by))
    status.freezes = freezes.in_force(workspace, scope)
    if pending.policy_error:
        _add_problem(status, "policy", pending.policy_error, f"$EDITOR {policy.FILE_NAME}")


def _live_actors(workspace: Workspace, scope: Scope, caller: Caller) -> tuple[list[LiveActor], Pending]:
    """Every live actor, and the caller if it is blocked. Most recently active first."""
    active = sorted(
        (actor for store in workspace.stores for actor in actors.live(store)), key=lambda a: a.active_at
    )
    found = {a.actor_id: LiveActor(a.actor_id, readers.host_of(a), a.active_at, []) for a in active}
    pending = collect(workspace, Question(Caller([*caller.actor_ids, *found]), scope))
    for stale in pending.stale:
        actor = stale.reader.actor
        live = LiveActor(actor.actor_id, readers.host_of(actor), actor.active_at, [])
        found.setdefault(actor.actor_id, live).blocked_by.append(stale)
    return sorted(found.values(), key=lambda live: -live.active_at), pending


def _add_policies(status: ShimStatus, context: Context, found: list[LiveActor], pending: Pending) -> None:
    """A policy binds only inside its project, so each checkout is asked about the actors that read in it."""
    read_in: dict[str, set[str]] = {}
    for probe in pending.probes:
        if probe.path and (root := probe.reliance.read.root):
            read_in.setdefault(root, set()).add(probe.reader.actor.actor_id)
    with context.without_fleet().open(read_only=True) as workspace:
        checks = [
            collect(workspace, Question(Caller(sorted(actor_ids)), Scope(root)))
            for root, actor_ids in read_in.items()
            if os.path.lexists(os.path.join(root, policy.FILE_NAME))
        ]
    by_actor = {live.actor_id: live for live in found}
    for check in checks:
        if check.policy_error:
            path = os.path.join(check.scope.folder, policy.FILE_NAME)
            _add_problem(status, "policy", check.policy_error, f"$EDITOR {log.quoted(path)}")
        for stale in check.stale:
            live = by_actor.get(stale.reader.actor.actor_id)
            if live and not any(_is_same(stale, known) for known in live.blocked_by):
                live.blocked_by.append(stale)


def _is_same(one: Stale, other: Stale) -> bool:
    return one.origin[:3] == other.origin[:3]


def _add_decisions(status: ShimStatus, workspace: Workspace | None) -> None:
    shared = workspace.library if workspace else None
    try:
        status.decisions = same_command.recent(status.data_dir, shared, limit=_LAST_DECISIONS)
        since = times.iso(times.now() - times.DAY)
        day = same_command.recent(status.data_dir, shared, since=since) if status.everything else []
    except OSError as error:
        _add_problem(status, "log", f"cannot read {error.filename}: {error.strerror}.", "kronicle doctor")
        return
    status.refusals = [decision for decision in day if decision.decision == Outcome.DENY]


def _actor_json(live: LiveActor) -> dict[str, object]:
    return {
        "actor_id": live.actor_id,
        "host": live.host or None,
        "active_at": times.iso(live.active_at) if live.active_at else None,
        "blocked_by": [
            {
                "doc_slug": stale.origin.slug,
                "path": stale.origin.path or None,
                "cause": stale.origin.cause,
                "changes": len(stale.changes),
            }
            for stale in live.blocked_by
        ],
    }
