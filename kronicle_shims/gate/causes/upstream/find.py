"""Adds upstream changes to what is pending. git's answers are cached for as long as the refs allow."""

from __future__ import annotations

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import cache
from kronicle_shims.gate.causes.upstream import copies
from kronicle_shims.gate.policy import PolicyError
from kronicle_shims.gate.readers import UPSTREAM_SUFFIX
from kronicle_shims.git import projects, refs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    from kronicle_shims.gate.causes.upstream.copies import Copy
    from kronicle_shims.gate.pending import Pending
    from kronicle_shims.gate.policy import Policy
    from kronicle_shims.git.projects import Project
    from kronicle_shims.store.workspace import Workspace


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
    by_root: dict[str, list[Copy]] = {}
    for copy in copies.relied_on(pending, policy.project):
        by_root.setdefault(copy.root, []).append(copy)
    commit, fetched_at = _upstream_commit(workspace, pending, policy) if by_root else ("", 0)
    age = f"fetched {times.ago(fetched_at)}" if fetched_at else "never fetched"
    for root, held in by_root.items() if commit else ():
        checkout = root != policy.project.root and projects.containing(root)
        known = _Known(workspace, policy, checkout or policy.project, commit)
        for copy in held:
            _add_file(pending, copy, known, age)
        known.save()


class _Known:
    """How the ref differs from one checkout. Each copy is judged by the checkout that it was read in."""

    def __init__(self, workspace: Workspace, policy: Policy, checkout: Project, commit: str) -> None:
        self.workspace, self.policy = workspace, policy
        self.key = ("upstream", policy.project.root, checkout.root, policy.upstream)
        head = refs.head(checkout) or _git().commit_of(checkout, "HEAD")
        known = cache.get(workspace.data_dir, *self.key)
        self.is_new = not known or (known["commit"], known["head"]) != (commit, head)
        if not (
            known and known["commit"] == commit and refs.only_committed_since(checkout, known["head"], head)
        ):
            root, changed = _git().changed_files(policy.project, checkout, policy.upstream, head, commit)
            known = {"commit": commit, "root": root, "changed": changed, "files": {}}
        self.fields: dict[str, Any] = {**known, "head": head}

    def has_changed(self, path: str) -> bool:
        return path in self.fields["changed"]

    def file(self, path: str) -> dict[str, str]:
        fields = self.fields
        if path not in fields["files"]:
            place = (fields["root"], fields["commit"], path)
            fields["files"][path] = _git().describe(*place, fields["changed"].get(path), self.workspace.key)
            self.is_new = True
        return dict(fields["files"][path])

    def save(self) -> None:
        if self.is_new:
            cache.put(self.workspace.data_dir, self.fields, *self.key)


def _add_file(pending: Pending, copy: Copy, known: _Known, age: str) -> None:
    readers = {copy.reader, pending.readers[0]} if copy.reader.is_stood_in_for else {copy.reader}
    shown = [item for reader in readers if (item := reader.upstream.get(copy.slug + UPSTREAM_SUFFIX))]
    # What the reader was last shown there may since have been reverted.
    may_be_reverted = any(copy.was_read_before(item.read) for item in shown) and not any(
        stale.reliance is copy.reliance for stale in pending.stale
    )
    if not (known.has_changed(copy.inner_path) or may_be_reverted):
        return
    file = known.file(copy.inner_path)
    mark = f"blob {file['blob']}"
    if any(item.read.settled == mark and copy.is_covered_by(item.read) for item in shown):
        return
    from kronicle_shims.gate.causes.upstream import compare  # Only once a document has changed there.

    stale = compare.behind(copy, file["base"], file["now"], shown)
    stale.marks = [mark]
    stale.merged = next((item for item in pending.harmless if item.reliance is copy.reliance), None)
    stale.note = f"on {known.policy.upstream}, by {file['author']} in {file['commit']}; {age}"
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
    if pending.fetch_seconds and abs(times.now() - fetched_at) > pending.fetch_seconds * times.SECOND:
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
    from kronicle_shims.gate.causes.upstream import queries  # It imports subprocess.

    return queries
