"""Which freezes stop a command. A freeze stands in the chain until it is ended."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from kronicle_shims import times
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.findings import Pending
from kronicle_shims.gate.scope import Scope
from kronicle_shims.git.projects import Project
from kronicle_shims.ledger import events
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

FROZE, THAWED = EventType.GATE_FROZEN, EventType.GATE_THAWED


class Freeze(NamedTuple):
    seq: int
    by: str
    at: str
    reason: str
    commands: list[str]  # Empty for all.
    until: str  # Empty for no end.
    project: Project | None  # None for everywhere.

    @classmethod
    def of(cls, event: Event) -> Self:
        said = event.payload
        reason, commands, until = said["reason"], said["commands"], said["until"] or ""
        return cls(event.seq, event.actor_id, event.occurred_at, reason, commands, until, project_of(event))

    @property
    def is_over(self) -> bool:
        return bool(self.until) and self.until <= times.iso(times.now())

    def describe(self) -> str:
        what = f" for {', '.join(self.commands)}" if self.commands else ""
        end = f", until {self.until}" if self.until else ""
        return f"{self.reason} (frozen{what} by {self.by} at {self.at}{end})"

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "until": self.until or None, "project": self.project and self.project.root}


def blocking(pending: Pending) -> list[Freeze]:
    relied = [probe.reliance.read for probe in pending.probes]
    return [
        freeze
        for freeze in among(pending.standing)
        if not freeze.is_over and reaches(freeze, pending.scope, pending.question.command, relied)
    ]


def in_force(workspace: Workspace, scope: Scope | None = None) -> list[Freeze]:
    """Those of `scope`'s projects and the global ones; with no scope, or outside any repository, all."""
    found = [freeze for store in workspace.stores for freeze in among(standing(store))]
    return [
        freeze for freeze in found if not freeze.is_over and (scope is None or scope.covers(freeze.project))
    ]


def standing(store: Store) -> list[Event]:
    """The freezes and approvals that nothing has ended."""
    return [events.get(store, seq) for seq in events.head(store).standing]


def among(chained: list[Event]) -> list[Freeze]:
    return [Freeze.of(event) for event in chained if event.event_type == FROZE]


def project_of(event: Event) -> Project | None:
    project = event.payload["project"]
    return Project(project["root"], project["git_dir"], project["origin"]) if project else None


def reaches(freeze: Freeze, scope: Scope, command: Command | None, relied: Iterable[Read]) -> bool:
    """Outside any repository, a project's freeze binds those who rely on that project's documents."""
    if command is not None and not command.is_named_by(freeze.commands):
        return False
    if command is not None and command.kind.unsure and not freeze.commands:
        return False  # No read clears a freeze, so a wrong guess would stop local work for hours.
    if freeze.project is None or scope.projects:
        return scope.covers(freeze.project)
    return any(freeze.project.is_same(read.git_dir, read.origin) for read in relied)
