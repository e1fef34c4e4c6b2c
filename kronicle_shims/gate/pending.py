"""Everything that a caller is behind on. This is the one place where that is worked out.

It writes nothing but the reads that a hook had to set aside, and does not depend on that.

The usual check finds nothing changed. So whatever compares texts is imported here, once it is needed.
"""

from __future__ import annotations

import os

from kronicle_shims.errors import StoreBusy
from kronicle_shims.front import identity
from kronicle_shims.gate import policy, readers
from kronicle_shims.gate.scope import relative
from kronicle_shims.git import projects
from kronicle_shims.hashing import fingerprint
from kronicle_shims.ledger import documents, events
from kronicle_shims.ledger.disk import NOT_TEXT, Unreadable, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.front.identity import Caller
    from kronicle_shims.gate.change import Change, Stale
    from kronicle_shims.gate.command import Command
    from kronicle_shims.gate.policy import Policy, Rule
    from kronicle_shims.gate.readers import Probe, Reader
    from kronicle_shims.gate.scope import Scope
    from kronicle_shims.ledger.events import Event, Head
    from kronicle_shims.store.base import Store
    from kronicle_shims.store.workspace import Workspace

_MOST_SHOWN = 100  # Documents. No refusal or notice has room for more.


class Pending:
    """Filled in by `find`. Whatever is in it when that is cut short is already certain, or is a `suspect`."""

    def __init__(self, caller: Caller, scope: Scope, command: Command | None = None) -> None:
        """With no `command`, whatever would stop any command counts."""
        self.caller, self.scope, self.command = caller, scope, command
        self.fetch_seconds = 0  # Fetch the upstream ref if the last fetch is older than this.
        self.fetch_budget = 5.0
        self.is_brief = False  # Compare only what can be printed, and leave the rest as `suspects`.
        self.reset()

    def reset(self) -> None:
        self.head: Head | None = None
        self.readers: list[Reader] = []  # In the local store; the caller's own come first.
        self.probes: list[Probe] = []  # The reads that bear on the command.
        self.suspects: list[Probe] = []  # Those of them whose bytes differ, until they have been compared.
        self.stale: list[Stale] = []  # What blocks.
        self.advisory: list[Stale] = []
        self.elsewhere: list[Stale] = []  # In other projects.
        self.harmless: list[Stale] = []  # Other bytes, but nothing to read.
        self.standing: list[tuple[Store, Event]] = []  # Freezes and approvals.
        self.notices: list[str] = []
        self.policy_error = ""
        self.has_reads = False
        self.has_documents = False  # Looked up only when there are no reads.

    def changes(self, found: list[Stale] | None = None) -> list[Change]:
        found = self.stale if found is None else found
        if not found:
            return []
        from kronicle_shims.gate.change import distinct_changes

        return distinct_changes(found)


def find(workspace: Workspace, pending: Pending, *, partial: bool = False) -> Pending:
    """The local store comes first, so that its verdict stands when the shared one does not answer.

    With `partial`, which is for reading and never for deciding, that is only a notice.
    """
    pending.reset()
    obstacle = readers.take_in(workspace)
    with workspace.local.reading():
        found = pending.readers = _start(workspace.local, pending)
        policies = _policies(workspace, pending)
        _compare(workspace, pending, found, policies)
        _expected(workspace, pending)
        if obstacle:
            _unrecorded(workspace, pending, obstacle)
        for loaded in policies:
            _apply(workspace, pending, loaded)
    try:
        if workspace.store_url:
            with workspace.library.reading():
                _compare(workspace, pending, _start(workspace.library, pending), [])
    except StoreBusy as error:
        if not partial:
            raise
        pending.notices.append(f"stored documents and freezes were NOT checked: {error}")
    return pending


def _start(store: Store, pending: Pending) -> list[Reader]:
    head = events.head(store)
    pending.head = pending.head or head
    pending.standing += [(store, events.get(store, seq)) for seq in head.standing]
    found = readers.readers(store, pending.caller)
    own = found[: len(pending.caller.actor_ids)]
    pending.has_reads = pending.has_reads or any(reader.relied for reader in own)
    if not pending.has_reads and not pending.has_documents:
        condition, parameters = documents.of_projects(pending.scope.projects, store)
        sql = f"SELECT 1 FROM documents WHERE {condition} AND state <> '{documents.UNTRACKED}' LIMIT 1"
        pending.has_documents = bool(store.query(sql, parameters))
    return found


def _policies(workspace: Workspace, pending: Pending) -> list[Policy]:
    try:
        loaded = [policy.load(project, workspace.data_dir) for project in pending.scope.projects]
    except policy.PolicyError as error:
        pending.policy_error, loaded = str(error), []
    return [found for found in loaded if found]


def _compare(workspace: Workspace, pending: Pending, found: list[Reader], policies: list[Policy]) -> None:
    here, away = [], []
    for probe in readers.probes(found, pending.scope, workspace.key):
        if not pending.scope.covers(probe.reliance.read):
            away.append(probe)
        elif not _is_exempt(probe, pending.command, policies):
            here.append(probe)
    pending.probes += here
    pending.has_reads = pending.has_reads or bool(here)
    before = pending.suspects
    pending.suspects = before + [p for p in here if not p.unchanged and not p.reliance.read.advisory]
    # An upstream text can excuse a stale copy, and then the uncompared ones would decide.
    is_brief = pending.is_brief and not any(found.upstream for found in policies)
    left = []
    for probe in here:
        is_advisory = probe.reliance.read.advisory
        if is_brief and len(pending.advisory if is_advisory else pending.stale) >= _MOST_SHOWN:
            if not (probe.unchanged or is_advisory):
                left.append(probe)
            continue
        for stale in _examine(workspace, pending, probe):
            (pending.advisory if stale.is_advisory else pending.stale).append(stale)
    pending.suspects = before + left
    for number, probe in enumerate(away):
        if is_brief and len(pending.elsewhere) >= _MOST_SHOWN:
            if rest := sum(not other.unchanged for other in away[number:]):
                pending.notices.append(f"warning: {rest:,} more documents differ in other projects.")
            break
        pending.elsewhere += _examine(workspace, pending, probe)


def _unrecorded(workspace: Workspace, pending: Pending, obstacle: str) -> None:
    """Reads that are still set aside. A file that has changed since such a read counts as not read."""
    from kronicle_shims.ledger import unrecorded

    caller, latest = pending.caller, {}
    for name, entries in unrecorded.load(workspace.data_dir).items():
        if not entries:
            pending.notices.append(f"NOT guarded: the reads in {name} are unreadable. Delete that file.")
        for entry in entries:
            host = entry.actor.partition(":")[0]
            host = host if host in identity.SESSION_VARIABLES else ""
            is_ours = caller.all_readers or {entry.actor, host} & {*caller.actor_ids, *caller.could_be}
            is_inherited = any(actor.startswith(f"{entry.actor}/") for actor in caller.actor_ids)
            if entry.source and entry.what == unrecorded.READ and (is_ours or is_inherited):
                latest[entry.actor, entry.path] = (entry, entry.source)
    if not latest:
        return
    names = ", ".join(sorted({os.path.basename(path) for _, path in latest})[:5])
    pending.notices.insert(0, f"NOT fully checked: reads of {names} are not recorded yet: {obstacle}")
    for entry, source in latest.values():
        project = None if entry.everywhere else projects.containing(os.path.dirname(entry.path))
        if entry.kind == "memory" or not pending.scope.covers(project):
            continue
        try:
            if fingerprint(read_bytes(entry.path), workspace.key) != source.fingerprint:
                _add_unread(workspace, pending, pending.readers[0], entry.path, "changed since you read it")
        except Unreadable as error:
            pending.notices.insert(0, f"warning: {entry.path}, which you read, {error.problem}.")


def _examine(workspace: Workspace, pending: Pending, probe: Probe) -> list[Stale]:
    found: list[Stale] = []
    if not probe.unchanged:
        from kronicle_shims.gate.causes import changed

        stale = changed.differing(probe, workspace.key)
        (found if stale.changes else pending.harmless).append(stale)
    if probe.reliance.document.has_lineage:
        from kronicle_shims.ledger import lineage

        found += lineage.stale_notes(workspace, probe)
    return found


def _is_exempt(probe: Probe, command: Command | None, policies: list[Policy]) -> bool:
    read = probe.reliance.read
    return any(
        found.project.is_same(read.git_dir, read.origin)
        and found.exempts(relative(read.path, read.root), command)
        and not policy.is_instruction_file(read.path, probe.reliance.document)
        for found in policies
    )


def _expected(workspace: Workspace, pending: Pending) -> None:
    found = pending.readers
    wanted = [
        (reader, path)
        for reader in found
        for path in readers.expected_files(reader.actor)
        if not (reader.has_read(path) or (reader.is_stood_in_for and found[0].has_read(path)))
        and pending.scope.covers(projects.containing(os.path.dirname(path)))
    ]
    for reader, path in wanted:
        try:
            _add_unread(workspace, pending, reader, path, "a new instruction file")
        except Unreadable:  # Its host could not load it either.
            continue


def _apply(workspace: Workspace, pending: Pending, loaded: Policy) -> None:
    """A mistake in one table hides nothing else: it may not bear on the command that was refused."""
    root = loaded.project.root
    # Each may be a slip, or a sparse checkout, so it is said and not refused.
    idle = [
        f"{loaded.key(rule, 'under')} is {rule.under}, which is no folder here."
        for rule in loaded.rules
        if rule.under and not os.path.isdir(os.path.join(root, rule.under))
    ]
    for rule in loaded.rules:
        try:
            if rule.required and rule.applies(root, pending.command):
                paths = loaded.required_by(rule)
                _require(workspace, pending, loaded, rule, paths)
                idle += (
                    [] if paths else [f"{loaded.key(rule, 'path')} is {rule.path}, which matches no file."]
                )
        except policy.PolicyError as error:
            pending.policy_error = str(error)
    pending.notices += idle[:1]
    if loaded.upstream:
        from kronicle_shims.gate.causes.upstream import find as check

        check.add_pending(workspace, pending, loaded)


def _require(workspace: Workspace, pending: Pending, loaded: Policy, rule: Rule, paths: list[str]) -> None:
    key = loaded.key(rule, "path")
    for path in paths:
        for reader in pending.readers[: len(pending.caller.actor_ids)]:
            try:
                if not _meets_requirement(reader, path):
                    _add_unread(workspace, pending, reader, path, f"required by {policy.FILE_NAME}")
            except Unreadable as error:
                is_picture = error.problem == NOT_TEXT and rule.is_pattern and not path.endswith(".md")
                if not is_picture:
                    pending.policy_error = f"{key} requires a file that nobody can read: {error}"


def _add_unread(workspace: Workspace, pending: Pending, reader: Reader, path: str, why: str) -> None:
    from kronicle_shims.gate.causes import changed

    stale = changed.unread(reader, path, why, workspace.key)
    pending.stale += [stale] if stale else []


def _meets_requirement(reader: Reader, path: str) -> bool:
    """A read of a part does not: the reader must answer for the whole file."""
    real = os.path.realpath(path)
    return any(item.document.path == real and item.read.is_whole for item in reader.relied)
