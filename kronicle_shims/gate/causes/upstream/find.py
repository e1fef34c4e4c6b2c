"""Finds upstream changes. git's answers are cached for as long as the refs allow."""

import shlex
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from kronicle_shims import inputs, times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.causes import changed
from kronicle_shims.gate.causes.upstream import compare, copies, queries
from kronicle_shims.gate.causes.upstream.copies import Copy
from kronicle_shims.gate.change import Comparison
from kronicle_shims.gate.findings import Excerpt, Finding, Notice, Pending, PolicyMistake, Question, Stale
from kronicle_shims.gate.policy import Policy
from kronicle_shims.gate.readers import UPSTREAM_SUFFIX
from kronicle_shims.git import projects, refs
from kronicle_shims.git.projects import Project
from kronicle_shims.git.run import GitFailed
from kronicle_shims.ledger import documents, versions
from kronicle_shims.ledger.readers import reads, record_read
from kronicle_shims.store import cache
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.view import View

NAME = "upstream"


class UpstreamText(NamedTuple):
    """`mark` names its blob. `merged` is the checkout's copy, if that may be harmless only by an earlier one."""

    comparison: Comparison
    mark: str
    merged: Stale | None

    def show(self, stale: Stale, room: int) -> Excerpt:
        return changed.paged(self.comparison, room, partial(self._record, stale))

    def _record(self, stale: Stale, view: View, workspace: Workspace, via: str) -> None:
        """The upstream text is a document of its own, so that the checkout's copy keeps its history."""
        store, owner = workspace.local, stale.reader.owner
        with store.affecting(owner):
            if self.merged:
                changed.follow(workspace, self.merged)
            local = stale.document or documents.by_slug(store, stale.origin.slug)
            assert local  # One that was unread is tracked by now.
            slug, details = local.slug + UPSTREAM_SUFFIX, {**local.described, "truth": "upstream"}
            version = versions.Version(slug, local.title, self.comparison.text, details)
            document = versions.commit(store, documents.by_slug(store, slug), version, "upstream")
            read = record_read.new_read(store, owner, document, None, None)
            read.settled = self.mark
            record_read.set_view(read, view, self.comparison.blocks, self.comparison.markdown)
            reads.move(store, owner, via, put=[read])


class _Tip(NamedTuple):
    """The ref's commit, or a newer one that a check has fetched since; and when that was last looked for."""

    commit: str
    fetched_at: int
    failure: str = ""


def find(workspace: Workspace, pending: Pending) -> Iterator[Finding]:
    for policy in pending.policies:
        try:
            if policy.upstream and (held := copies.relied_on(pending, policy.project)):
                yield from _on_ref(workspace, pending, policy, held)
        except GitFailed as error:
            yield Notice(f"{policy.upstream} was NOT checked: {error}")


def _on_ref(workspace: Workspace, pending: Pending, policy: Policy, held: list[Copy]) -> Iterator[Finding]:
    name, tip = policy.upstream, _tip(workspace, pending.question, policy)
    if tip.failure:
        yield Notice(f"the fetch of {name} failed, so a newer change there is NOT checked: {tip.failure}")
    if not tip.commit:
        if queries.has_fetched_anything(policy.project):
            lack = f"`upstream` is {name}, which this clone lacks. Fetch it{_fetch_command(name)}, or correct it."
            yield PolicyMistake(f"{policy.file}: {lack}")
        else:
            yield Notice(f"`upstream` {name} was NOT checked: nothing has been fetched here yet.")
        return
    age = f"fetched {times.ago(tip.fetched_at)}" if tip.fetched_at else "never fetched"
    for root in dict.fromkeys(copy.root for copy in held):
        checkout = root != policy.project.root and projects.containing(root)
        difference = _Difference(workspace, policy, checkout or policy.project, tip.commit)
        for copy in held:
            if copy.root == root:
                yield from _in_file(pending, copy, difference, age)
        difference.save()


class _Difference:
    """How the ref differs from one checkout. Each copy is judged by the checkout that it was read in."""

    def __init__(self, workspace: Workspace, policy: Policy, checkout: Project, commit: str) -> None:
        self.workspace, self.policy = workspace, policy
        self.key = ("upstream", policy.project.root, checkout.root, policy.upstream)
        head = refs.head(checkout) or _asked_of_git(checkout, "HEAD")
        known = cache.get(workspace.data_dir, *self.key)
        self.is_new = not known or (known["commit"], known["head"]) != (commit, head)
        if not (
            known and known["commit"] == commit and refs.only_committed_since(checkout, known["head"], head)
        ):
            root, paths = queries.changed_files(policy.project, checkout, policy.upstream, head, commit)
            known = {"commit": commit, "root": root, "changed": paths, "files": {}}
        self.fields: dict[str, Any] = {**known, "head": head}

    def has_changed(self, path: str) -> bool:
        return path in self.fields["changed"]

    def file(self, path: str) -> dict[str, str]:
        fields = self.fields
        if path not in fields["files"]:
            place = (fields["root"], fields["commit"], path)
            fields["files"][path] = queries.describe(*place, fields["changed"].get(path), self.workspace.key)
            self.is_new = True
        return dict(fields["files"][path])

    def save(self) -> None:
        if self.is_new:
            cache.put(self.workspace.data_dir, self.fields, *self.key)


def _in_file(pending: Pending, copy: Copy, difference: _Difference, age: str) -> Iterator[Stale]:
    readers = [copy.reader, pending.readers[0]] if copy.reader.is_stood_in_for else [copy.reader]
    shown = [item for reader in readers if (item := reader.upstream_read(copy.origin.slug))]
    # What the reader was last shown there may since have been reverted.
    may_be_reverted = any(copy.was_read_before(item.read) for item in shown) and not any(
        stale.reliance is copy.reliance for stale in pending.stale
    )
    if not (difference.has_changed(copy.inner_path) or may_be_reverted):
        return
    file = difference.file(copy.inner_path)
    mark = f"blob {file['blob']}"
    if any(item.read.settled == mark and copy.is_covered_by(item.read) for item in shown):
        return
    note = f"on {difference.policy.upstream}, by {file['author']} in {file['commit']}; {age}"
    origin = copy.origin._replace(cause=NAME, note=note)
    comparison = compare.behind(copy, file["base"], file["now"], shown)
    if changes := comparison.changes(origin):
        alike = (item for item in pending.harmless if item.source and item.reliance is copy.reliance)
        merged = next(alike, None)
        yield Stale(origin, copy.reader, copy.reliance, changes, UpstreamText(comparison, mark, merged))


def _tip(workspace: Workspace, question: Question, policy: Policy) -> _Tip:
    project, name = policy.project, policy.upstream
    tracking = refs.resolve(project, name) or _asked_of_git(project, name)
    tip = _Tip(tracking, refs.last_fetch(project, name))
    key = ("fetch", project.git_dir, name)
    own = cache.get(workspace.data_dir, *key, is_input=True)
    if own and own["tracking"] == tracking:
        tip = _Tip(own["commit"], max(own["at"], tip.fetched_at))
    if not question.fetch_seconds:
        return tip
    age = question.fetch_seconds * times.SECOND
    is_due = abs(times.now() - tip.fetched_at) > age  # One in the future was dated by a wrong clock.
    inputs.passes_until(0 if is_due else tip.fetched_at + age)
    if not is_due or not question.fetch_budget:
        return tip
    try:
        tip = _Tip(queries.fetch(project, name, tip.commit, question.fetch_budget), times.now())
    except KronicleError as error:
        return tip._replace(failure=str(error))
    cache.put(workspace.data_dir, {"tracking": tracking, "commit": tip.commit, "at": tip.fetched_at}, *key)
    return tip


def _asked_of_git(project: Project, name: str) -> str:
    """For a ref that is not in the files that `refs` knows, so that nobody can tell when it moves."""
    inputs.passes_until(0)
    return queries.commit_of(project, name)


def _fetch_command(name: str) -> str:
    """In a clone of one branch, as CI jobs and cloud agents have, a plain `git fetch` does not get it."""
    remote, _, branch = name.removeprefix("refs/remotes/").partition("/")
    if not branch or remote == "refs":
        return ""
    return f" with `{shlex.join(['git', 'fetch', remote, f'{branch}:refs/remotes/{remote}/{branch}'])}`"
