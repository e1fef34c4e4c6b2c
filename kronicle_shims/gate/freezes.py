"""Freezes, and the approvals that let one command through them. Both stand in the chain until ended."""

from __future__ import annotations

import os

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.check import ALLOW, APPROVED, DENY, FROZEN, Verdict
from kronicle_shims.git.projects import Project
from kronicle_shims.ledger import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.command import Command
    from kronicle_shims.gate.pending import Pending
    from kronicle_shims.gate.scope import Scope
    from kronicle_shims.ledger.events import Event
    from kronicle_shims.store.base import Store
    from kronicle_shims.store.workspace import Workspace

FROZE, THAWED = "gate.frozen", "gate.thawed"


class Freeze:
    """`commands` is empty for all, `until` is "" for no end, and `project` is None for everywhere."""

    def __init__(self, event: Event) -> None:
        self.seq, self.by, self.at = event.seq, event.actor_id, event.occurred_at
        self.reason: str = event.payload["reason"]
        self.commands: list[str] = event.payload["commands"]
        self.until: str = event.payload["until"] or ""
        self.project = project_of(event)

    @property
    def is_over(self) -> bool:
        return bool(self.until) and self.until <= times.iso(times.now())

    def describe(self) -> str:
        what = f" for {', '.join(self.commands)}" if self.commands else ""
        return f"{self.reason} (frozen{what} by {self.by} at {self.at}{f', until {self.until}' if self.until else ''})"

    def as_json(self) -> dict[str, object]:
        project = self.project and self.project.root
        return {**vars(self), "until": self.until or None, "project": project}


def project_of(event: Event) -> Project | None:
    project = event.payload["project"]
    return Project(project["root"], project["git_dir"], project["origin"]) if project else None


def standing(store: Store) -> list[Event]:
    return [events.get(store, seq) for seq in events.head(store).standing]


def in_force(workspace: Workspace, scope: Scope | None = None) -> list[Freeze]:
    """Those of `scope`'s projects and the global ones; with no scope, or outside any repository, all."""
    found = [
        Freeze(event) for store in workspace.stores for event in standing(store) if event.event_type == FROZE
    ]
    return [
        freeze for freeze in found if not freeze.is_over and (scope is None or scope.covers(freeze.project))
    ]


def blocking(pending: Pending) -> list[Freeze]:
    found = [Freeze(event) for _, event in pending.standing if event.event_type == FROZE]
    return [
        freeze
        for freeze in found
        if not freeze.is_over
        and _reaches(freeze, pending)
        and (pending.command is None or pending.command.is_named_by(freeze.commands))
    ]


def apply(workspace: Workspace, pending: Pending, command: Command, layer: str, verdict: Verdict) -> Verdict:
    """The verdict once freezes are counted. An approval lifts a freeze, never what is pending."""
    freezes = blocking(pending)
    if not freezes:
        return verdict
    from kronicle_shims.gate import approvals  # It imports the ledger's writing half.

    refused = refuse(freezes, "No read clears a freeze. Wait until it ends, or ask whoever set it.")
    attempt = approvals.Attempt(pending.caller.actor_id, command.argv, pending.scope, layer, os.getppid())
    try:
        if verdict.decision == DENY:
            return verdict if approvals.would_pass(workspace.library, attempt) else refused
        approver = approvals.use(workspace.library, attempt)
    except Exception as error:  # Whatever went wrong, the freeze is certain and the approval is not.
        cause = error if isinstance(error, KronicleError) else type(error).__name__
        refused.detail = f"Its approval cannot be used, since that must be recorded: {cause}"
        return refused
    if approver is None:
        return refused
    notice = f"passing a freeze once, approved by {approver}."
    if verdict.decision != ALLOW:
        pending.notices.append(notice)
        return verdict
    return Verdict(ALLOW, APPROVED, notice)


def refuse(freezes: list[Freeze], detail: str) -> Verdict:
    refused = Verdict(DENY, FROZEN, detail)
    refused.freezes = freezes
    return refused


def _reaches(freeze: Freeze, pending: Pending) -> bool:
    """Outside any repository, a project's freeze binds those who rely on that project's documents."""
    if freeze.project is None or pending.scope.projects:
        return pending.scope.covers(freeze.project)
    return any(
        freeze.project.is_same(probe.reliance.read.git_dir, probe.reliance.read.origin)
        for probe in pending.probes
    )
