"""A command prints something else than when it was read, or prints nothing, or was never read and must be."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from kronicle_shims import inputs
from kronicle_shims.front.rules.classify import Classification
from kronicle_shims.gate import policy, readers
from kronicle_shims.gate.causes import changed, unread
from kronicle_shims.gate.change import Change, Origin, What, compare
from kronicle_shims.gate.findings import Excerpt, Finding, Pending, PolicyMistake, Question, Stale, Unchecked
from kronicle_shims.gate.readers import Probe, Reader
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger.outputs import defined, kinds, latest, switches, targets
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.ledger.outputs.source import NoOutput, Output, OutputSource
from kronicle_shims.ledger.readers import reads, record_read
from kronicle_shims.ledger.readers.reads import Reliance
from kronicle_shims.ledger.readers.record_read import Shown
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.view import whole_view


class OwnSwitch(NamedTuple):
    """The reader's own tool call switched the target, so it has nothing to be shown."""

    output: Output

    def show(self, stale: Stale, room: int) -> Excerpt:
        return Excerpt("", 0, partial(self._record, stale))

    def _record(self, stale: Stale, workspace: Workspace, via: str) -> None:
        record_read.record(
            workspace.local, stale.reader.owner, [Shown(self.output.chain(workspace.local))], via=via
        )


def find(workspace: Workspace, pending: Pending) -> Iterator[Finding]:
    question = pending.question
    relying = [_of_outputs(reader, pending) for reader in pending.readers]
    relied, unknown = _relied(workspace, relying, question)
    required, mistakes = _required(workspace, pending)
    yield from mistakes
    sources = list({source.slug: source for source in (*relied.values(), *required)}.values())
    answers = list(
        zip(sources, latest.of_each(workspace, sources, question.renew, question.deadline), strict=True)
    )
    if question.renew is not Renew.NEVER:  # Only whoever would have run a command has news of it.
        yield from unknown
        yield from (Unchecked(source.title, now.failure) for source, now in answers if now.failure)
    known = {source.slug: now.text for source, now in answers}
    texts = {doc_id: inputs.proposed_text(doc_id) or known[source.slug] for doc_id, source in relied.items()}
    for probe in readers.probes(
        relying, question.scope, workspace.key, {k: v for k, v in texts.items() if v}
    ):
        doc_id = probe.reliance.document.doc_id
        yield from _compared(workspace, probe, Output(relied[doc_id], texts[doc_id]), question)
    for source in required:
        for reader in pending.readers[: len(pending.caller.actor_ids)]:
            yield from _unread(reader, Output(source, known[source.slug]))


def keep_up(workspace: Workspace, pending: Pending, wait: float) -> None:
    """Chains the outputs that were found. The caller's reads follow one that it need not read."""
    store = workspace.local
    for stale in (*pending.stale, *pending.harmless):
        remedy = stale.remedy
        if not (isinstance(remedy, changed.NewText | OwnSwitch) and remedy.output and stale.reliance):
            continue
        with store.writing(wait):
            if not reads.is_held(store, stale.reliance.read):
                continue
            remedy.output.chain(store)
            if not stale.changes and stale.reliance.read.actor_id == pending.caller.actor_id:
                via = switches.VIA if isinstance(remedy, OwnSwitch) else reads.UNCHANGED
                remedy.show(stale, sys.maxsize).record(workspace, via)


def for_front(data_dir: str, pending: Pending) -> dict[str, list[str]]:
    """For a clearance: the targets that the actor relies on, and the phrases that may switch them."""
    found = targets.relied_on(data_dir, pending.readers[0].relied)
    return {
        "relied": [target.key for target in found],
        "switches": sorted({phrase for target in found for phrase in target.switches}),
    }


def _of_outputs(reader: Reader, pending: Pending) -> Reader:
    """With only its reads of outputs, and only those that apply here."""

    def applies(item: Reliance) -> bool:
        own = (
            found for found in pending.policies if found.project.is_same(item.read.git_dir, item.read.origin)
        )
        is_exempt = any(found.exempts_source(item.document.title, pending.question.command) for found in own)
        return pending.scope.covers(item.read) and not is_exempt

    return reader._replace(
        relied=tuple(item for item in reader.relied if item.document.is_output and applies(item))
    )


def _relied(
    workspace: Workspace, relying: Sequence[Reader], question: Question
) -> tuple[dict[str, OutputSource], list[Unchecked]]:
    """The sources that gate the command, by their documents' ids, and the documents that have no source here."""
    found, unknown = {}, []
    for document in {
        item.document.doc_id: item.document for each in relying for item in each.relied
    }.values():
        try:
            if _gates(source := kinds.of_document(workspace.data_dir, document), question):
                found[document.doc_id] = source
        except NoOutput as error:
            inputs.passes_until(0)
            unknown.append(Unchecked(document.title, str(error)))
    return found, unknown


def _gates(source: OutputSource, question: Question, lines: tuple[str, ...] = ()) -> bool:
    command = question.command
    if command is None or not command.argv:
        return True
    return command.is_named_by(source.commands) and any(
        source.gates(argv, kind.target, command.env, lines)
        for argv, kind in _run_by(command.argv, command.kind)
    )


def _run_by(argv: Sequence[str], kind: Classification) -> Iterator[tuple[Sequence[str], Classification]]:
    """The command, and those that it launches."""
    yield argv, kind
    for inner in kind.inner:
        yield from _run_by(*inner)


def _compared(workspace: Workspace, probe: Probe, output: Output, question: Question) -> Iterator[Finding]:
    reliance = probe.reliance
    is_chained = reliance.version.is_purged or reliance.document.markdown_hash == content_hash(output.text)
    if probe.unchanged and is_chained:
        yield probe
        return
    stale = changed.against(probe.reader, reliance, "", output.text, reliance.document.is_markdown)
    assert isinstance(stale.remedy, changed.NewText)
    known = set(reliance.version.payload["markdown"].split("\n"))
    lines = tuple(line for line in output.text.split("\n") if line not in known)
    if not _gates(output.source, question, lines):
        return
    yield probe
    origin = stale.origin._replace(title=output.source.title)
    if stale.changes and switches.is_own(workspace, probe.reader.actor.actor_id, output.source.slug, lines):
        yield Stale(origin, probe.reader, reliance, (), OwnSwitch(output))
    else:
        changes = tuple(change._replace(origin=origin) for change in stale.changes)
        yield stale._replace(origin=origin, changes=changes, remedy=stale.remedy._replace(output=output))


def _required(workspace: Workspace, pending: Pending) -> tuple[list[OutputSource], list[PolicyMistake]]:
    question, found, mistakes = pending.question, dict[str, OutputSource](), []
    for loaded in pending.policies:
        for rule in loaded.rules:
            if not (rule.name and rule.required and rule.applies(loaded.project.root, question.command)):
                continue
            requires = f"{loaded.key(rule, 'name')} requires the source {rule.name}"
            try:
                source = defined.named(workspace.data_dir, rule.name, loaded.project.root)
            except NoOutput as error:
                mistakes.append(PolicyMistake(f"{requires}, but {error}."))
                continue
            if source is None:
                fix = f"An operator can define it with `{defined.HOW.format(rule.name)}`."
                mistakes.append(PolicyMistake(f"{requires}, which is not defined for this user. {fix}"))
            elif _gates(source, question):
                found[source.slug] = source
    return list(found.values()), mistakes


def _unread(reader: Reader, output: Output) -> Iterator[Stale]:
    source = output.source
    if output.text and not any(i.document.slug == source.slug and i.read.is_whole for i in reader.relied):
        why = f"required by {policy.FILE_NAME}"
        origin = Origin(unread.NAME, source.slug, "", reader.actor.actor_id, why, title=source.title)
        change = Change(origin, What.UNREAD, (), None, output.text[:400])
        remedy = changed.NewText(compare(whole_view([]), output.text, True), output=output)
        yield Stale(origin, reader, None, (change,), remedy)
