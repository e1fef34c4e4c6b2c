"""Which live actors an edit would stop, and what each would be shown."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from kronicle_shims import inputs
from kronicle_shims.errors import KronicleError
from kronicle_shims.front.identity import Caller
from kronicle_shims.gate import readers
from kronicle_shims.gate.causes import changed, derived, gone, unread, worktree
from kronicle_shims.gate.causes.upstream import find as upstream
from kronicle_shims.gate.change import MOST_LISTED, Change, distinct
from kronicle_shims.gate.findings import Pending, Question, Stale
from kronicle_shims.gate.pending import find, find_locally
from kronicle_shims.gate.readers import Reader
from kronicle_shims.gate.scope import Scope, relative
from kronicle_shims.hindsight.snapshot import take_snapshot
from kronicle_shims.ledger import documents, file_text
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.file_text import Source, Unreadable
from kronicle_shims.ledger.readers import actors
from kronicle_shims.ledger.readers.reads import Reliance
from kronicle_shims.memory.names import named
from kronicle_shims.memory.session import Session
from kronicle_shims.secrets.masking import redact
from kronicle_shims.text.display import safe

# From the gravest. ON_MERGE: it read the same path in another worktree or clone of the project.
STOPPED, ON_MERGE, WARNED = _EFFECTS = ("stopped", "stopped-once-merged", "warned")


@dataclass
class Proposal:
    """A document as it would be. A stored one has no `path`. `problem` says why a file would have no `source`."""

    path: str
    document: Document | None
    problem: str = ""
    source: Source | None = None
    texts: dict[str, bytes] = field(default_factory=dict)  # For `inputs.proposing`.


@dataclass
class Affected:
    actor_id: str
    effect: str
    changes: list[Change]

    def as_json(self) -> dict[str, object]:
        return {
            "actor_id": safe(self.actor_id),
            "effect": self.effect,
            "pending_count": len(self.changes),
            "pending": [change.as_json() for change in self.changes[:MOST_LISTED]],
        }


@dataclass
class Impact:
    """`unaffected` counts the live actors that rely on the document and would notice nothing."""

    proposal: Proposal
    affected: list[Affected] = field(default_factory=list)
    unaffected: int = 0
    notices: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        document = self.proposal.document
        return {
            "path": self.proposal.path or None,
            "doc_slug": document and safe(document.slug),
            "actors": [actor.as_json() for actor in self.affected],
            "unaffected_count": self.unaffected,
            "notices": self.notices,
        }


def impact(session: Session, name: str, replacement: bytes | None = None) -> Impact:
    """`name` is a path, a fact's key or id, or a slug. Without a `replacement`, the edit is the one that it has now."""
    found = Impact(_proposal(session, name, replacement))
    scope = Scope(os.path.dirname(found.proposal.path) or session.cwd)
    effects: dict[str, list[tuple[str, Sequence[Change]]]] = {}
    with take_snapshot(session) as snapshot:
        found.notices = snapshot.notices
        proposal, search = found.proposal, find if len(snapshot.stores) > 1 else find_locally
        for actor_id in {actor.actor_id for store in snapshot.stores for actor in actors.live(store)}:
            question = Question(Caller([actor_id]), scope)
            with inputs.proposing(proposal.texts):
                pending = Pending(question, search(session.workspace, question))
            if felt := _effects(proposal, pending):
                effects[actor_id] = felt
    for actor_id, compared in sorted(effects.items()):
        if gravest := min(
            (effect for effect, changes in compared if changes), key=_EFFECTS.index, default=None
        ):
            changes = distinct(changes for effect, changes in compared if effect == gravest)
            found.affected.append(Affected(actor_id, gravest, changes))
    if found.proposal.document is None and not os.path.lexists(found.proposal.path):
        found.notices.append(
            f"no file, fact or document is named {safe(name)}, so it is taken for a new file."
        )
    found.unaffected = len(effects) - len(found.affected)
    return found


def _proposal(session: Session, name: str, replacement: bytes | None) -> Proposal:
    workspace, path = session.workspace, os.path.join(session.cwd, name)
    found = None if os.path.lexists(path) else named(session, name)
    document = found[1] if found else None
    if document and not document.path:
        if replacement is None:
            return Proposal("", document)
        text = redact(file_text.as_text("the new text", replacement), workspace.key)
        return Proposal("", document, texts={document.doc_id: text.encode()})
    real = os.path.realpath(document.path if document else path)
    if os.path.isdir(real) or not real.isprintable():
        raise KronicleError(f"{name} is not a document. Name one file, fact or slug.", code="invalid_source")
    proposal = Proposal(real, documents.by_path(workspace.local, real))
    if replacement is not None:
        file_text.as_text("the new text", replacement)
        proposal.texts = {real: replacement}
    try:
        key = workspace.key
        proposal.source = file_text.load(real, key) if replacement is None else Source(real, replacement, key)
    except Unreadable as error:
        if proposal.document is None:
            raise
        proposal.problem = error.problem
    return proposal


def _effects(proposal: Proposal, pending: Pending) -> list[tuple[str, Sequence[Change]]]:
    """One for each way in which the actor relies on the document, whether or not anything would be pending."""
    found: list[tuple[str, Sequence[Change]]] = []
    for reader in (reader for survey in pending.surveys for reader in survey.readers):
        for reliance in reader.relied:
            if _is_read_of(proposal, reliance, pending.scope):
                found.append((STOPPED, ()))
            elif _is_in_other_checkout(proposal, reliance, pending.scope):
                effect = WARNED if reliance.read.advisory else ON_MERGE
                found.append((effect, _once_merged(proposal, reader, reliance)))
    for stale in (*pending.stale, *pending.advisory, *pending.elsewhere):
        if changes := _due_to(proposal, stale, pending):
            found.append((WARNED if stale.reliance and stale.reliance.read.advisory else STOPPED, changes))
    return found


def _due_to(proposal: Proposal, stale: Stale, pending: Pending) -> Sequence[Change]:
    """Those of its changes that are the proposal's doing."""
    if isinstance(stale.remedy, derived.NewSources):
        doc_id = proposal.document and proposal.document.doc_id
        paired = zip(stale.changes, stale.remedy.sources, strict=True)
        return [change for change, source in paired if source.document.doc_id == doc_id]
    if stale.origin.cause == worktree.NAME:  # Its reader may never act in this checkout.
        return ()
    if stale.reliance:
        is_due = stale.origin.cause != upstream.NAME and _is_read_of(proposal, stale.reliance, pending.scope)
    else:  # A policy's `required` would stop anyone, but only those at work in its project will meet it.
        is_here = stale.origin.note == unread.NEW_INSTRUCTIONS or bool(pending.probes)
        is_due = is_here and stale.source is not None and stale.source.real_path == proposal.path
    return stale.changes if is_due else ()


def _is_read_of(proposal: Proposal, reliance: Reliance, scope: Scope) -> bool:
    read = reliance.read
    if proposal.path and read.path:
        return os.path.realpath(scope.file_for(read)) == proposal.path
    return proposal.document is not None and proposal.document.doc_id == read.doc_id


def _is_in_other_checkout(proposal: Proposal, reliance: Reliance, scope: Scope) -> bool:
    read = reliance.read
    project = scope.project_of(read) if read.root and read.path else None
    place = project and relative(proposal.path, project.root)
    return bool(place) and place == relative(reliance.document.path, read.root)


def _once_merged(proposal: Proposal, reader: Reader, reliance: Reliance) -> Sequence[Change]:
    path = reliance.read.path
    if proposal.source:
        return changed.against(
            reader, reliance, path, proposal.source.text, proposal.source.is_markdown
        ).changes
    is_known = reliance.read.settled == readers.GONE
    return () if is_known else gone.because(reader, reliance, path, proposal.problem).changes
