"""The files that an actor must read before it acts. A read that it may not have been shown is none of those."""

import os
from functools import cached_property

from kronicle_shims import globs
from kronicle_shims.errors import PolicyError
from kronicle_shims.gate import instructions, policy
from kronicle_shims.gate.policy import Policy, Rule
from kronicle_shims.gate.scope import Scope, relative
from kronicle_shims.ledger.readers import actors
from kronicle_shims.store.base import Store


class Owed:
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
