"""Which live actors an edit would stop, and what each would be shown."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from kronicle_shims import globs
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import jsonlite
from kronicle_shims.front.secrets.masking import redact
from kronicle_shims.gate import readers
from kronicle_shims.gate.causes import changed
from kronicle_shims.gate.change import Change, Stale, distinct_changes
from kronicle_shims.gate.process import MOST_LISTED
from kronicle_shims.gate.readers import Probe, Reader
from kronicle_shims.gate.scope import Scope, relative
from kronicle_shims.hindsight import snapshot as archives
from kronicle_shims.hindsight.revisions import shown
from kronicle_shims.ledger import actors, blocks, documents, lineage, lookup, sources
from kronicle_shims.ledger.actors import Actor
from kronicle_shims.ledger.disk import Unreadable
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.reads import Reliance
from kronicle_shims.ledger.sources import Source
from kronicle_shims.memory import facts
from kronicle_shims.memory.session import Session
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

# From the gravest. ON_MERGE: it read the same path in another worktree or clone of the project.
STOPPED, ON_MERGE, WARNED = _EFFECTS = ("stopped", "stopped-once-merged", "warned")


@dataclass
class Proposal:
    """A document as it would be. A stored one has no `path`. `problem` says why a file would have no text."""

    path: str
    document: Document | None
    store: Store
    text: str = ""
    problem: str = ""
    source: Source | None = None


@dataclass
class Affected:
    actor_id: str
    effect: str
    changes: list[Change]

    def as_json(self) -> dict[str, object]:
        return {
            "actor_id": shown(self.actor_id),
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
            "doc_slug": document and shown(document.slug),
            "actors": [actor.as_json() for actor in self.affected],
            "unaffected_count": self.unaffected,
            "notices": self.notices,
        }


def impact(session: Session, name: str, replacement: bytes | None = None) -> Impact:
    """`name` is a path, a fact's key or id, or a slug. Without a `replacement`, the edit is the one that it has now."""
    found = Impact(_proposal(session, name, replacement))
    scope = Scope(os.path.dirname(found.proposal.path) or session.cwd)
    effects: dict[str, list[tuple[str, Stale]]] = {}
    with archives.opened(session) as archive:
        found.notices = archive.notices
        for store in archive.stores:
            for actor in actors.live(store):
                reader = readers.load_reader(store, actor, actor.actor_id)
                for effect in _effects(session.workspace, found.proposal, reader, scope):
                    effects.setdefault(actor.actor_id, []).append(effect)
    for actor_id, compared in sorted(effects.items()):
        felt = {effect for effect, stale in compared if stale.changes}
        if gravest := min(felt, key=_EFFECTS.index, default=None):
            changes = distinct_changes(stale for effect, stale in compared if effect == gravest)
            found.affected.append(Affected(actor_id, gravest, changes))
    if found.proposal.document is None and not os.path.lexists(found.proposal.path):
        found.notices.append(
            f"no file, fact or document is named {shown(name)}, so it is taken for a new file."
        )
    found.unaffected = len(effects) - len(found.affected)
    return found


def _proposal(session: Session, name: str, replacement: bytes | None) -> Proposal:
    workspace, path = session.workspace, os.path.join(session.cwd, name)
    is_file = os.path.lexists(path) or not name.isprintable()
    is_file = is_file or documents.by_path(workspace.local, os.path.realpath(path)) is not None
    named = None if is_file else facts.find(session, name) or lookup.find_slug(workspace, name)
    if named and not named[1].path:
        store, document = named
        if replacement is None:
            return Proposal("", document, store, documents.text_at(store, document.seq))
        return Proposal(
            "", document, store, redact(sources.as_text("the new text", replacement), workspace.key)
        )
    real = os.path.realpath(named[1].path if named else path)
    if os.path.isdir(real) or not real.isprintable():
        raise KronicleError(f"{name} is not a document. Name one file, fact or slug.", code="invalid_source")
    proposal = Proposal(real, documents.by_path(workspace.local, real), workspace.local)
    if replacement is not None:
        sources.as_text("the new text", replacement)
    try:
        key = workspace.key
        proposal.source = sources.load(real, key) if replacement is None else Source(real, replacement, key)
        proposal.text = proposal.source.text
    except Unreadable as error:
        if proposal.document is None:
            raise
        proposal.problem = error.problem
    return proposal


def _effects(
    workspace: Workspace, proposal: Proposal, reader: Reader, scope: Scope
) -> Iterator[tuple[str, Stale]]:
    """One for each way in which the reader relies on the document, whether or not anything would be pending."""
    source = proposal.source
    is_new = source and not reader.has_read(source.path) and _would_load(reader.actor, source.path)
    if source and is_new and (stale := changed.unread_source(reader, source, "a new instruction file")):
        yield STOPPED, stale
    reader.relied = [
        item for item in reader.relied if item.document.has_lineage or _reach(proposal, item, scope)
    ]
    for probe in readers.probes([reader], scope, workspace.key):
        reliance = probe.reliance
        if reach := _reach(proposal, reliance, scope):
            yield WARNED if reliance.read.advisory else reach, _compare(proposal, probe)
        if reliance.document.has_lineage:
            for stale in _derived(workspace, proposal, probe):
                yield WARNED if reliance.read.advisory else STOPPED, stale


def _reach(proposal: Proposal, reliance: Reliance, scope: Scope) -> str | None:
    read = reliance.read
    if not (proposal.path and read.path):
        return STOPPED if proposal.document and proposal.document.doc_id == read.doc_id else None
    if os.path.realpath(scope.file_for(read)) == proposal.path:
        return STOPPED
    project = scope.project_of(read) if read.root else None
    place = project and relative(proposal.path, project.root)
    return ON_MERGE if place and place == relative(reliance.document.path, read.root) else None


def _compare(proposal: Proposal, probe: Probe) -> Stale:
    reader, reliance = probe.reader, probe.reliance
    if not proposal.problem:
        markdown = (proposal.source or reliance.document).is_markdown
        return changed.against(reader, reliance, probe.path, proposal.text, markdown)
    stale = changed.gone(reader, reliance, probe.path, proposal.problem)
    stale.changes = [] if reliance.read.settled == readers.GONE else stale.changes
    return stale


def _derived(workspace: Workspace, proposal: Proposal, probe: Probe) -> Iterator[Stale]:
    """The notes that the reader knows, and that were derived from text which the edit changes."""
    if proposal.document:
        doc_id = proposal.document.doc_id
        for stale in lineage.stale_notes(workspace, probe, {doc_id: proposal.text}):
            origins = (blocks.by_id(proposal.store, mark.split()[0]) for mark in stale.marks)
            paired = zip(stale.changes, origins, strict=True)
            stale.changes = [change for change, origin in paired if origin and origin.doc_id == doc_id]
            if stale.changes:
                yield stale


def _would_load(actor: Actor, path: str) -> bool:
    """As `survey.expected_files`, for a file that need not exist yet."""
    expects = jsonlite.loads(actor.expects or "{}")
    for group in expects.get("groups", ()):
        for folder, pattern in group:
            if (name := relative(path, folder)) and globs.matches(pattern, name):
                return path not in expects.get("except", ())
            if any(map(os.path.getsize, globs.expand(folder, pattern))):
                break
    return False
