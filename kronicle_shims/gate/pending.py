"""Everything that a caller is behind on. This is the one place where that is worked out, and it records nothing."""

import sys
from collections import Counter
from collections.abc import Iterator

from kronicle_shims.errors import PolicyError, StoreBusy
from kronicle_shims.gate import policy, readers
from kronicle_shims.gate.causes import branches, changed, derived, gone, output, unread, unrecorded, worktree
from kronicle_shims.gate.causes.upstream import find as upstream
from kronicle_shims.gate.findings import (
    Chain,
    Effect,
    Finding,
    Notice,
    Pending,
    PolicyMistake,
    Question,
    Stale,
    Survey,
)
from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.gate.own_changes import judge
from kronicle_shims.gate.policy import Policy
from kronicle_shims.gate.readers import Probe
from kronicle_shims.gate.scope import relative
from kronicle_shims.ledger import documents, events
from kronicle_shims.ledger.readers.reads import Read
from kronicle_shims.ledger.readers.unrecorded import take_in
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

# Each of these is given one read, beside the present.
_CAUSES_IN_A_READ = (gone.find, changed.find, derived.find)
# Each of these is given all that has been found before it.
_CAUSES_IN_A_PROJECT = (
    unrecorded.find,
    unread.find,
    worktree.find,
    output.find,
    upstream.find,
    branches.find,
)
_IN_A_FILE = (changed.NAME, gone.NAME, unread.NAME, worktree.NAME)
_MOST_SHOWN = 100  # Documents. No refusal or notice has room for more.


def find(workspace: Workspace, question: Question) -> Iterator[Finding]:
    """The local store comes first, so that its findings stand when the shared one does not answer."""
    yield from find_locally(workspace, question)
    yield from _find_shared(workspace, question)


def find_locally(workspace: Workspace, question: Question) -> Iterator[Finding]:
    with workspace.local.reading():
        found: list[Finding] = []
        for finding in _in_store(workspace, workspace.local, question):
            found.append(finding)
            yield finding
        for cause in _CAUSES_IN_A_PROJECT:
            for finding in cause(workspace, Pending(question, found)):
                for each in _judged(workspace, finding, question):
                    found.append(each)
                    yield each


def collect(workspace: Workspace, question: Question, *, partial: bool = False) -> Pending:
    """With `partial`, which is for reading and never for deciding, a silent shared store is only a notice."""
    question = question._replace(obstacle=take_in(workspace))
    found = list(find_locally(workspace, question))
    try:
        found.extend(_find_shared(workspace, question))
    except StoreBusy as error:
        if not partial:
            raise
        found.append(Notice(f"stored documents and freezes were NOT checked: {error}"))
    return Pending(question, found)


def _find_shared(workspace: Workspace, question: Question) -> Iterator[Finding]:
    if workspace.store_url:
        with workspace.library.reading():
            yield from _in_store(workspace, workspace.library, question)


def _in_store(workspace: Workspace, store: Store, question: Question) -> Iterator[Finding]:
    scope, head = question.scope, events.head(store)
    yield Chain(head, tuple(events.get(store, seq) for seq in head.standing))
    found = tuple(readers.of(store, question.caller))
    survey = Survey(found, bool(found[0].relied) or documents.exist(store, scope.projects))
    yield survey
    policies: list[Policy] = []
    try:
        policies = [] if store.shared else policy.of_projects(scope.projects)
    except PolicyError as error:
        yield PolicyMistake(str(error))
    yield from policies
    probes = readers.probes(survey.readers, scope, workspace.key, {})
    here = [p for p in probes if scope.covers(p.reliance.read) and not _is_exempt(p, question, policies)]
    yield from here
    elsewhere = [probe for probe in probes if not scope.covers(probe.reliance.read)]
    # An upstream text can excuse a stale copy, and then the uncompared ones would decide.
    is_brief = question.is_brief and not any(found.upstream for found in policies)
    yield from _compared(workspace, question, here + elsewhere, _MOST_SHOWN if is_brief else sys.maxsize)


def _compared(workspace: Workspace, question: Question, probes: list[Probe], most: int) -> Iterator[Finding]:
    """Up to `most` with each effect."""
    counts, left_elsewhere = Counter[Effect](), 0
    for probe in probes:
        effect = _effect(probe.reliance.read, question)
        if counts[effect] >= most:
            left_elsewhere += effect is Effect.ELSEWHERE and not probe.unchanged
            continue
        for cause in _CAUSES_IN_A_READ:
            for stale in cause(workspace, probe):
                for finding in _judged(workspace, stale, question):
                    counts[effect] += isinstance(finding, Stale) and bool(finding.changes)
                    yield finding
    if left_elsewhere:
        yield Notice(f"warning: {left_elsewhere:,} more documents differ in other projects.")


def _judged(workspace: Workspace, finding: Finding, question: Question) -> Iterator[Finding]:
    """Neither an older branch nor the caller's own change is news."""
    if not isinstance(finding, Stale):
        yield finding
    elif finding.origin.cause not in _IN_A_FILE:
        yield _weighed(finding, question)
    else:
        key = workspace.key
        for each in judge.judged(branches.unless_older(finding, key), question.call, key):
            yield _weighed(branches.explained(each, key), question) if isinstance(each, Stale) else each


def _weighed(stale: Stale, question: Question) -> Stale:
    read = stale.reliance.read if stale.reliance else None
    return stale._replace(effect=_effect(read, question) if stale.changes else Effect.HARMLESS)


def _effect(read: Read | None, question: Question) -> Effect:
    if not question.scope.covers(read):
        return Effect.ELSEWHERE
    return Effect.WARNS if read and read.advisory else Effect.BLOCKS


def _is_exempt(probe: Probe, question: Question, policies: list[Policy]) -> bool:
    read = probe.reliance.read
    return any(
        found.project.is_same(read.git_dir, read.origin)
        and found.exempts(relative(read.path, read.root), question.command)
        and not is_instruction_file(read.path, probe.reliance.document)
        for found in policies
    )
