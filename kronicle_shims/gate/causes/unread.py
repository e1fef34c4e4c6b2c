"""A file was never read, and must be: the host would load it today, or the policy requires it."""

import os
from collections.abc import Iterator
from functools import cached_property

from kronicle_shims import globs, inputs
from kronicle_shims.errors import PolicyError
from kronicle_shims.gate import instructions, policy
from kronicle_shims.gate.causes.changed import NewText
from kronicle_shims.gate.change import Change, Origin, What, compare
from kronicle_shims.gate.findings import Finding, Notice, Pending, PolicyMistake, Stale
from kronicle_shims.gate.policy import Policy, Rule
from kronicle_shims.gate.readers import Reader
from kronicle_shims.gate.scope import Scope, relative
from kronicle_shims.git import projects
from kronicle_shims.ledger import file_text, tracked_files
from kronicle_shims.ledger.file_text import NOT_TEXT, Unreadable
from kronicle_shims.ledger.readers import actors
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.view import whole_view

NAME = "unread"
NEW_INSTRUCTIONS = "a new instruction file"


def find(workspace: Workspace, pending: Pending) -> Iterator[Finding]:
    yield from _new_instruction_files(workspace, pending)
    for loaded in pending.policies:
        yield from _required_files(workspace, pending, loaded)


def _new_instruction_files(workspace: Workspace, pending: Pending) -> Iterator[Stale]:
    own = pending.readers[0]
    for reader in pending.readers:
        for path in instructions.expected_files(reader.actor):
            is_read = reader.has_read(path) or (reader.is_stood_in_for and own.has_read(path))
            if not is_read and pending.scope.covers(projects.containing(os.path.dirname(path))):
                try:
                    yield from of(reader, path, NEW_INSTRUCTIONS, workspace.key)
                except Unreadable:  # Its host could not load it either.
                    continue


def _required_files(workspace: Workspace, pending: Pending, loaded: Policy) -> Iterator[Finding]:
    """A mistake in one table hides nothing else: it may not bear on the command that was refused."""
    root = loaded.project.root
    # Each may be a slip, or a sparse checkout, so it is said and not refused.
    idle = [
        f"{loaded.key(rule, 'under')} is {rule.under}, which is no folder here."
        for rule in loaded.rules
        if rule.under and not inputs.is_folder(os.path.join(root, rule.under))
    ]
    for rule in loaded.rules:
        if not (rule.required and rule.path and rule.applies(root, pending.question.command)):
            continue
        try:
            paths = loaded.required_by(rule)
        except PolicyError as error:
            yield PolicyMistake(str(error))
            continue
        if not paths:
            idle.append(f"{loaded.key(rule, 'path')} is {rule.path}, which matches no file.")
        for path in paths:
            yield from _required(workspace, pending, loaded, rule, path)
    yield from map(Notice, idle[:1])


def _required(
    workspace: Workspace, pending: Pending, loaded: Policy, rule: Rule, path: str
) -> Iterator[Finding]:
    for reader in pending.readers[: len(pending.caller.actor_ids)]:
        try:
            if not _has_read_whole(reader, path):
                yield from of(reader, path, f"required by {policy.FILE_NAME}", workspace.key)
        except Unreadable as error:
            is_picture = error.problem == NOT_TEXT and rule.is_pattern and not path.endswith(".md")
            if not is_picture:
                yield PolicyMistake(
                    f"{loaded.key(rule, 'path')} requires a file that nobody can read: {error}"
                )


def _has_read_whole(reader: Reader, path: str) -> bool:
    real = inputs.real_path(path)
    return any(
        item.document.path == real and item.read.is_whole and not item.read.is_related
        for item in reader.relied
    )


def of(reader: Reader, path: str, why: str, key: bytes) -> Iterator[Stale]:
    """Nothing for a file that is empty. Raises Unreadable."""
    source = file_text.load(path, key)
    comparison = compare(whole_view([]), source.text, source.is_markdown)
    if comparison.blocks:
        slug, is_instruction = (
            tracked_files.slug_of(source),
            instructions.is_instruction_file(source.path, None),
        )
        origin = Origin(NAME, slug, source.path, reader.actor.actor_id, why, is_instruction)
        change = Change(origin, What.UNREAD, (), None, source.text[:400])
        yield Stale(origin, reader, None, (change,), NewText(comparison), source)


class RequiredReads:
    """The files that an actor must read before it acts. A read that it may not have been shown is none of those."""

    def __init__(self, store: Store, actor: str) -> None:
        self._store, self._actor = store, actor
        self._policies: dict[str, list[Policy]] = {}

    def must_read(self, path: str) -> bool:
        return self.is_expected(path) or any(rule.required for rule in self.rules(path))

    def is_expected(self, path: str) -> bool:
        """Its host would load it at a start."""
        return os.path.realpath(path) in self._expected

    def rules(self, path: str) -> list[Rule]:
        """Those of its project's policy that name it, or what it is a link to."""
        folder, name = os.path.split(path)
        names = {os.path.join(os.path.realpath(folder), name), os.path.realpath(path)}
        return [
            rule
            for each in names
            for found in self._policies_in(os.path.dirname(each))
            for rule in found.rules
            if rule.path and globs.matches(rule.path, relative(each, found.project.root))
        ]

    def _policies_in(self, folder: str) -> list[Policy]:
        if folder not in self._policies:
            try:
                self._policies[folder] = policy.of_projects(Scope(folder).projects)
            except PolicyError:  # A check says so, and refuses.
                self._policies[folder] = []
        return self._policies[folder]

    @cached_property
    def _expected(self) -> set[str]:
        return set(map(os.path.realpath, instructions.expected_files(actors.get(self._store, self._actor))))
