"""The question that `pending.find` is asked, the findings that it yields, and what they add up to."""

import math
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple, Protocol

from kronicle_shims.front.identity import Caller
from kronicle_shims.gate.change import Change, Origin, distinct
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.own_changes.call import ToolCall
from kronicle_shims.gate.policy import Policy
from kronicle_shims.gate.readers import Probe, Reader
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.events import Event, Head
from kronicle_shims.ledger.file_text import Source
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.ledger.readers.reads import Reliance
from kronicle_shims.store.workspace import Workspace


class Question(NamedTuple):
    """What is this caller behind on? With no `command`, whatever would stop any command counts."""

    caller: Caller
    scope: Scope
    command: Command | None = None
    fetch_seconds: int = 0  # How old the last fetch of the upstream ref may be; 0 for any age.
    fetch_budget: float = 5.0  # How long a fetch may take; 0 for none to be made.
    is_brief: bool = (
        False  # Compare only as many documents as can be printed, and leave the rest as suspects.
    )
    obstacle: str = ""  # Why the reads that were set aside cannot be recorded, if any are.
    call: ToolCall | None = None  # The tool call that the caller is in, or has just ended.
    renew: Renew = Renew.NEVER  # When the commands of the user's own sources are run.
    deadline: float = math.inf  # On the monotonic clock. None of those runs past it.


class Effect(Enum):
    BLOCKS = auto()
    WARNS = auto()
    ELSEWHERE = auto()  # It would block in another project.
    HARMLESS = auto()  # Other bytes, but nothing to read.


class Excerpt(NamedTuple):
    """What fits on a page, and how many changes did not. `record` takes a workspace and a `via`."""

    text: str
    remaining: int
    record: Callable[[Workspace, str], None]


class Remedy(Protocol):
    """Each cause has its own: what a reader must be shown, and what it knows afterwards."""

    def show(self, stale: "Stale", room: int) -> Excerpt:
        """In about `room` bytes, masked and escaped."""


class Excused(NamedTuple):
    """The remedy for a difference that is no news: the reader made it, or is on the `older` branch."""

    older: str = ""

    def show(self, stale: "Stale", room: int) -> Excerpt:
        return Excerpt("", 0, lambda workspace, via: None)


class Stale(NamedTuple):
    """One document that one reader is behind on. There is no `reliance` if it never read it."""

    origin: Origin
    reader: Reader
    reliance: Reliance | None
    changes: tuple[Change, ...]
    remedy: Remedy
    source: Source | None = None  # The file as it was found.
    effect: Effect = Effect.BLOCKS

    @property
    def document(self) -> Document | None:
        return self.reliance.document if self.reliance else None

    @property
    def is_shared(self) -> bool:
        return bool(self.reliance and self.reliance.store.shared)

    def excused(self, older: str = "") -> "Stale":
        return self._replace(changes=(), remedy=Excused(older), source=None)


class OwnChange(NamedTuple):
    """The caller made it in its tool call. `record` moves `reliance` past it, under the write lock."""

    reliance: Reliance | None
    record: Callable[[Workspace], None]


class Chain(NamedTuple):
    """Where one store's chain ends, and the freezes and approvals that stand in it."""

    head: Head
    standing: tuple[Event, ...]


class Survey(NamedTuple):
    """Whom the caller answers for in one store. Its own come first."""

    readers: tuple[Reader, ...]
    has_documents: bool  # There is something that it has read, or could.


class Notice(NamedTuple):
    text: str


class PolicyMistake(NamedTuple):
    text: str


class Unchecked(NamedTuple):
    """A source's command gave no text, so whether it has changed is not known."""

    title: str
    why: str

    @property
    def text(self) -> str:
        return f"{self.title} was NOT checked: {self.why}."


Finding = Chain | Survey | Policy | Probe | Stale | OwnChange | Notice | PolicyMistake | Unchecked


class Pending:
    """Findings, sorted by what they mean. If the search was cut short, those that it has are still certain."""

    def __init__(self, question: Question, findings: Iterable[Finding] = ()) -> None:
        self.question = question
        self.findings = tuple(findings)

    @property
    def caller(self) -> Caller:
        return self.question.caller

    @property
    def scope(self) -> Scope:
        return self.question.scope

    @cached_property
    def surveys(self) -> list[Survey]:
        """The local store's comes first."""
        return [found for found in self.findings if isinstance(found, Survey)]

    @property
    def head(self) -> Head | None:
        return next((found.head for found in self.findings if isinstance(found, Chain)), None)

    @property
    def readers(self) -> tuple[Reader, ...]:
        """In the local store."""
        return self.surveys[0].readers if self.surveys else ()

    @property
    def standing(self) -> list[Event]:
        return [event for found in self.findings if isinstance(found, Chain) for event in found.standing]

    @property
    def has_reads(self) -> bool:
        own = (reader for survey in self.surveys for reader in survey.readers[: len(self.caller.actor_ids)])
        return bool(self.probes) or any(reader.relied for reader in own)

    @property
    def has_documents(self) -> bool:
        return any(survey.has_documents for survey in self.surveys)

    @cached_property
    def policies(self) -> list[Policy]:
        return [found for found in self.findings if isinstance(found, Policy)]

    @cached_property
    def probes(self) -> list[Probe]:
        """The reads that bear on the command."""
        return [found for found in self.findings if isinstance(found, Probe)]

    @cached_property
    def suspects(self) -> list[Probe]:
        """The reads of documents that have other bytes now, and that there was no time to compare."""
        compared = {id(found.reliance) for found in self.findings if isinstance(found, Stale)}
        return [
            probe
            for probe in self.probes
            if not (probe.unchanged or probe.reliance.read.advisory or id(probe.reliance) in compared)
        ]

    @cached_property
    def stale(self) -> list[Stale]:
        return self._with(Effect.BLOCKS)

    @cached_property
    def advisory(self) -> list[Stale]:
        return self._with(Effect.WARNS)

    @cached_property
    def elsewhere(self) -> list[Stale]:
        return self._with(Effect.ELSEWHERE)

    @cached_property
    def harmless(self) -> list[Stale]:
        return self._with(Effect.HARMLESS)

    @property
    def notices(self) -> list[str]:
        return [found.text for found in self.findings if isinstance(found, Notice | Unchecked)]

    @property
    def unchecked(self) -> list[Unchecked]:
        return [found for found in self.findings if isinstance(found, Unchecked)]

    @property
    def policy_error(self) -> str:
        return next((found.text for found in reversed(self.findings) if isinstance(found, PolicyMistake)), "")

    def changes(self, found: Iterable[Stale] | None = None) -> list[Change]:
        """Those that block, or those of `found`."""
        return distinct(stale.changes for stale in (self.stale if found is None else found))

    def _with(self, effect: Effect) -> list[Stale]:
        return [found for found in self.findings if isinstance(found, Stale) and found.effect is effect]
