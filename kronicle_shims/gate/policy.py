"""A repository's `.kronicle.toml`: which commands each document gates, and which must have been read."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from kronicle_shims import globs, inputs
from kronicle_shims.errors import PolicyError
from kronicle_shims.front import policy_phrases
from kronicle_shims.gate import policy_syntax
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.scope import inside
from kronicle_shims.git.projects import Project
from kronicle_shims.ledger.file_text import Unreadable, read_bytes

FILE_NAME = policy_phrases.FILE_NAME


class Rule(NamedTuple):
    """One [[document]] table. They are numbered from 1."""

    number: int
    path: str
    commands: list[str]
    under: str
    required: bool
    name: str = ""  # Of a source that `track --name` defines. Then there is no `path`.

    @property
    def is_pattern(self) -> bool:
        return any(character in self.path for character in "*?[")

    def applies(self, root: str, command: Command | None) -> bool:
        if command is None or not command.argv:
            return True
        folder = os.path.realpath(os.path.join(root, self.under))
        return command.is_named_by(self.commands) and (not self.under or command.acts_in(folder))


class Policy(NamedTuple):
    project: Project
    upstream: str
    rules: list[Rule]

    @property
    def file(self) -> str:
        return os.path.join(self.project.root, FILE_NAME)

    def exempts(self, relative_path: str, command: Command | None) -> bool:
        """Whether rules name the file, and none of them is about this command."""
        naming = [rule for rule in self.rules if rule.path and globs.matches(rule.path, relative_path)]
        return self._none_applies(naming, command)

    def exempts_source(self, name: str, command: Command | None) -> bool:
        return self._none_applies([rule for rule in self.rules if rule.name == name], command)

    def _none_applies(self, naming: list[Rule], command: Command | None) -> bool:
        return bool(naming) and not any(rule.applies(self.project.root, command) for rule in naming)

    def key(self, rule: Rule, name: str) -> str:
        return f"{self.file}: `document[{rule.number}].{name}`"

    def required_by(self, rule: Rule) -> list[str]:
        root, key = self.project.root, self.key(rule, "path")
        paths = globs.expand(root, rule.path)
        if not paths and not rule.is_pattern:
            raise PolicyError(f"{key} requires {rule.path}, which is not a file here. Correct the path.")
        if not all(inside(inputs.real_path(path), root) for path in paths):
            raise PolicyError(f"{key} reaches a link that leaves the repository. Name files inside it.")
        return paths


def of_projects(projects: Sequence[Project]) -> list[Policy]:
    """Raises PolicyError."""
    return [_load(project) for project in projects if exists_in(project)]


def patterns(policies: Sequence[Policy]) -> list[str]:
    """The paths of all their rules, made absolute."""
    named = ((found.project.root, rule.path) for found in policies for rule in found.rules if rule.path)
    return [f"{root.replace(os.sep, '/')}/{path}" for root, path in named]


def exists_in(project: Project) -> bool:
    return inputs.has_entry(os.path.join(project.root, FILE_NAME))


def _load(project: Project) -> Policy:
    path = os.path.join(project.root, FILE_NAME)
    if not inside(inputs.real_path(path), project.root):
        raise PolicyError(f"{path} is a link that leaves the repository. Make it a file.")
    try:
        parsed = policy_syntax.parse(path, read_bytes(path))
    except Unreadable as error:
        raise PolicyError(str(error)) from None
    rules = [Rule(number, **rule) for number, rule in enumerate(parsed["rules"], 1)]
    return Policy(project, parsed["upstream"], rules)
