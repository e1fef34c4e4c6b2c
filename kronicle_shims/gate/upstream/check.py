"""Adds upstream changes to what is pending. git's answers are cached for as long as the refs allow."""

from __future__ import annotations

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import cache
from kronicle_shims.gate.policy import PolicyError
from kronicle_shims.gate.scope import relative
from kronicle_shims.gate.survey import UPSTREAM_SUFFIX
from kronicle_shims.gate.upstream import refs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    from kronicle_shims.gate.pending import Pending
    from kronicle_shims.gate.policy import Policy
    from kronicle_shims.gate.survey import Probe
    from kronicle_shims.ledger.workspace import Workspace


def add_pending(workspace: Workspace, pending: Pending, policy: Policy) -> None:
    try:
        _add_pending(workspace, pending, policy)
    except PolicyError as error:
        pending.policy_error = str(error)
    except KronicleError as error:
        if error.code != "git_failed":
            raise
        pending.notices.append(f"{policy.upstream} was NOT checked: {error}")


def _add_pending(workspace: Workspace, pending: Pending, policy: Policy) -> None:
    project = policy.project
    probes = [
        probe
        for probe in pending.probes
        if probe.path and project.is_same(probe.reliance.read.git_dir, probe.reliance.read.origin)
    ]
    commit, fetched_at = _upstream_commit(workspace, pending, policy) if probes else ("", 0)
    head = commit and (refs.head(project) or _git().commit_of(project, "HEAD"))
    if not head:
        return
    key = ("upstream", project.root, policy.upstream)
    known = cache.get(workspace.data_dir, *key)
    stored = known and (known["head"], len(known["files"]))
    if not (known and known["commit"] == commit and refs.only_committed_since(project, known["head"], head)):
        known = {"commit": commit, "changed": _git().changed_files(project, head, commit), "files": {}}
        stored = None
    known["head"] = head
    for probe in probes:
        _add_file(workspace, pending, policy, probe, known, fetched_at)
    if stored != (head, len(known["files"])):
        cache.put(workspace.data_dir, known, *key)


def _add_file(
    workspace: Workspace,
    pending: Pending,
    policy: Policy,
    probe: Probe,
    known: dict[str, Any],
    fetched_at: int,
) -> None:
    document = probe.reliance.document
    path = relative(document.path, document.root or probe.reliance.read.root)
    blobs = known["changed"].get(path)
    readers = {probe.reader, pending.readers[0]} if probe.reader.is_stood_in_for else {probe.reader}
    shown = [item for reader in readers if (item := reader.upstream.get(document.slug + UPSTREAM_SUFFIX))]
    if not blobs or any(item.read.settled == f"blob {blobs[1]}" for item in shown):
        return
    from kronicle_shims.gate.upstream import compare  # Only once a document has changed there.

    if path not in known["files"]:
        known["files"][path] = _git().describe(policy.project, known["commit"], path, blobs, workspace.key)
    file = known["files"][path]
    stale = compare.behind(probe, file["base"], file["now"], shown)
    stale.marks = [f"blob {blobs[1]}"]
    age = f"fetched {times.ago(fetched_at)}" if fetched_at else "never fetched"
    stale.note = f"on {policy.upstream}, by {file['author']} in {file['commit']}; {age}"
    if stale.changes:
        (pending.advisory if stale.is_advisory else pending.stale).append(stale)


def _upstream_commit(workspace: Workspace, pending: Pending, policy: Policy) -> tuple[str, int]:
    """The ref's commit, or a newer one that a check has fetched since; and when that was last looked for."""
    project, name = policy.project, policy.upstream
    commit = tracking = refs.resolve(project, name) or _git().commit_of(project, name)
    fetched_at = refs.last_fetch(project, name)
    key = ("fetch", project.git_dir, name)
    own = cache.get(workspace.data_dir, *key)
    if own and own["tracking"] == tracking:
        commit, fetched_at = own["commit"], max(own["at"], fetched_at)
    if pending.fetch_seconds and fetched_at < times.now() - pending.fetch_seconds * times.SECOND:
        try:
            commit, fetched_at = _git().fetch(project, name, commit, pending.fetch_budget), times.now()
            cache.put(workspace.data_dir, {"tracking": tracking, "commit": commit, "at": fetched_at}, *key)
        except KronicleError as error:
            pending.notices.append(
                f"the fetch of {name} failed, so a newer change there is NOT checked: {error}"
            )
    if not commit and _git().has_fetched_anything(project):
        raise PolicyError(
            f"{policy.file}: `upstream` is {name}, which this clone lacks. Fetch it, or correct it."
        )
    if not commit:
        pending.notices.append(f"`upstream` {name} was NOT checked: nothing has been fetched here yet.")
    return commit, fetched_at


def _git() -> ModuleType:
    from kronicle_shims.gate.upstream import queries  # It imports subprocess.

    return queries
