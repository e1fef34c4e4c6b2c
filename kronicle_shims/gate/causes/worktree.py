"""The command acts in another worktree or clone, whose copy of a file has changes of its own.

That copy is compared with the commit at which the two checkouts parted, so one that is only older has none.
"""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kronicle_shims import inputs
from kronicle_shims.gate import readers
from kronicle_shims.gate.causes.branches import committed_text
from kronicle_shims.gate.causes.changed import TAKEN_OVER, NewText
from kronicle_shims.gate.causes.upstream.compare import since_base
from kronicle_shims.gate.change import Change, Origin, What, compare
from kronicle_shims.gate.findings import Excerpt, Pending, Stale
from kronicle_shims.gate.readers import Probe
from kronicle_shims.gate.scope import relative
from kronicle_shims.git import history, projects, refs
from kronicle_shims.git.projects import Project
from kronicle_shims.git.run import GitFailed
from kronicle_shims.hashing import fingerprint
from kronicle_shims.ledger import tracked_files
from kronicle_shims.ledger.file_text import Source, Unreadable, read_bytes
from kronicle_shims.ledger.readers import reads
from kronicle_shims.ledger.readers.reads import Reliance
from kronicle_shims.ledger.readers.record_read import view_of_read
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text import view as views
from kronicle_shims.text.blocks import Block, split
from kronicle_shims.text.view import View

NAME = "worktree"
_GONE_IN = "gone_in"  # A note on a read: the checkouts that its actor knows to lack the file.


class LossHere(NamedTuple):
    """The reader is only told, and still relies on the copy that it read."""

    probe: Probe
    root: str

    def show(self, stale: Stale, room: int) -> Excerpt:
        return Excerpt("Do not rely on what it said, in this checkout.\n", 0, self._record)

    def _record(self, workspace: Workspace, via: str) -> None:
        reader, store = self.probe.reader, workspace.local
        with store.writing():
            read = readers.owners_copy(reader, self.probe.reliance)
            read.set_note(_GONE_IN, [*(read.note(_GONE_IN) or ()), self.root])
            reads.move(store, reader.owner, via, put=[read])


def find(workspace: Workspace, pending: Pending) -> Iterator[Stale]:
    copies: dict[tuple[str, str, Project], list[Probe]] = {}
    for probe in pending.probes:
        read = probe.reliance.read
        here = pending.scope.project_of(read) if read.root and not read.advisory else None
        is_elsewhere = here and here.root != read.root and probe.path == read.path
        if not (here and is_elsewhere):
            continue
        folder, name = os.path.split(read.path)
        if inner_path := relative(os.path.join(inputs.real_path(folder), name), read.root):
            path = os.path.join(here.root, *inner_path.split("/"))
            copies.setdefault((probe.reader.actor.actor_id, path, here), []).append(probe)
    for (_, path, here), probes in copies.items():
        if projects.own_git_dir(here.root):  # A bare repository has no copy.
            yield from _in_copy(workspace, pending, here, path, probes)


def _in_copy(
    workspace: Workspace, pending: Pending, here: Project, path: str, probes: list[Probe]
) -> Iterator[Stale]:
    probe = max(probes, key=lambda each: (each.reliance.read.is_whole, each.reliance.read.read_id))
    reader, read, real = probe.reader, probe.reliance.read, inputs.real_path(path)
    relied = (*reader.relied, *(pending.readers[0].relied if reader.is_stood_in_for else ()))
    held_here = [item for item in relied if item.document.path == real]
    if any(item.read.is_whole or (item.read.note(TAKEN_OVER) or 0) >= read.read_id for item in held_here):
        return  # That read answers for this copy.
    try:
        data = read_bytes(path)
        if data == probe.data or fingerprint(data, workspace.key) == read.settled:
            return
        source = Source(path, data, workspace.key)
    except Unreadable as error:
        if not (held_here or probe.problem):
            yield from _lost(workspace, probe, here, path, error.problem)
        return
    view, markdown = view_of_read(probe.reliance), source.is_markdown
    comparison = compare(view, source.text, markdown)
    if (base := _text_at_fork(probe, here, path, workspace.key)) is not None:
        view = since_base(view, split(base, markdown), comparison.blocks, markdown)
    upstream = reader.upstream_read(probe.reliance.document.slug)
    others = [*(each.reliance for each in probes if each is not probe), *held_here, *filter(None, [upstream])]
    comparison = comparison._replace(view=_with_seen(view, others, comparison.blocks, markdown))
    origin = _origin(probe, path, "differs from")._replace(slug=tracked_files.slug_of(source))
    if changes := comparison.changes(origin):
        yield Stale(origin, reader, None, changes, NewText(comparison, takes_over=read.read_id), source)


def _lost(workspace: Workspace, probe: Probe, here: Project, path: str, problem: str) -> Iterator[Stale]:
    is_sparse = inputs.exists(os.path.join(projects.own_git_dir(here.root), "info", "sparse-checkout"))
    is_known = here.root in (probe.reliance.read.note(_GONE_IN) or ())
    if not (is_sparse or is_known) and _text_at_fork(probe, here, path, workspace.key):
        origin = _origin(probe, path, f"the file {problem}, unlike")
        change = Change(origin, What.MISSING, (), probe.reliance.version.payload["markdown"][:400], None)
        yield Stale(origin, probe.reader, None, (change,), LossHere(probe, here.root))


def _origin(probe: Probe, path: str, how: str) -> Origin:
    note = f"{how} the copy that you read in {probe.reliance.read.root}"
    return probe.reader.origin(NAME, probe.reliance, path, note)


def _text_at_fork(probe: Probe, here: Project, path: str, key: bytes) -> str | None:
    """ "" if the file did not exist then, and None if git cannot tell."""
    reader, reliance, read = probe.reader, probe.reliance, probe.reliance.read
    there = Project(read.root, read.git_dir, read.origin)
    try:
        commit = refs.head(there)
        # What was read before it was committed belongs to the commit that holds it.
        if read.position and read.position.commit != commit:
            committed = committed_text(
                there.root, commit, relative(reliance.document.path, there.root), reader, key
            )
            commit = commit if committed == reliance.version.payload["markdown"] else read.position.commit
        if not (fork := history.fork_point(here, refs.head(here), there, commit)):
            return None
        return committed_text(here.root, fork, relative(inputs.real_path(path), here.root), reader, key) or ""
    except (GitFailed, OSError):
        return None


def _with_seen(view: View, others: Sequence[Reliance], current: list[Block], markdown: bool) -> View:
    """A block that the reader has been shown, in whichever copy, is no news."""
    known = map(view_of_read, others)
    seen = {
        block for other in known for block, is_seen in zip(other.blocks, other.seen, strict=True) if is_seen
    }
    shown = [at for at, block in enumerate(current) if block in seen]
    if not shown:
        return view
    alignment = views.compare(view, current, markdown)
    return views.absorb(view, alignment, current, set(shown), told=())
