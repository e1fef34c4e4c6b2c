"""A repository's `.kronicle.toml`: which commands each document gates, and which must have been read."""

from __future__ import annotations

import os

from kronicle_shims import __version__, globs
from kronicle_shims.errors import Refused
from kronicle_shims.gate import cache
from kronicle_shims.gate.scope import inside
from kronicle_shims.hashing import seal
from kronicle_shims.ledger.disk import Unreadable, read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kronicle_shims.gate.command import Command
    from kronicle_shims.git.projects import Project
    from kronicle_shims.ledger.documents import Document

FILE_NAME = ".kronicle.toml"
_INSTRUCTION_FILES = (
    *("**/CLAUDE.md", "**/CLAUDE.local.md", "**/AGENTS.md", "**/AGENTS.override.md", "**/GEMINI.md"),
    *("**/.claude/rules/**", "**/.cursor/rules/**", "**/.cursorrules"),
    *("**/copilot-instructions.md", "**/*.instructions.md"),
)


class PolicyError(Refused):
    code = "invalid_policy"


class Rule:
    __slots__ = ("commands", "number", "path", "required", "under")

    def __init__(self, number: int, path: str, commands: list[str], under: str, required: bool) -> None:
        self.number = number
        self.path, self.commands, self.under, self.required = path, commands, under, required

    @property
    def is_pattern(self) -> bool:
        return any(character in self.path for character in "*?[")

    def applies(self, root: str, command: Command | None) -> bool:
        if command is None or not command.argv:
            return True
        folder = os.path.realpath(os.path.join(root, self.under))
        return command.is_named_by(self.commands) and (not self.under or command.acts_in(folder))


class Policy:
    __slots__ = ("file", "project", "rules", "upstream")

    def __init__(self, project: Project, parsed: dict[str, Any]) -> None:
        self.project = project
        self.file = os.path.join(project.root, FILE_NAME)
        self.upstream: str = parsed["upstream"]
        self.rules = [Rule(number, **rule) for number, rule in enumerate(parsed["rules"], 1)]

    def exempts(self, relative_path: str, command: Command | None) -> bool:
        """Whether rules name the file, and none of them is about this command."""
        naming = [rule for rule in self.rules if globs.matches(rule.path, relative_path)]
        return bool(naming) and not any(rule.applies(self.project.root, command) for rule in naming)

    def key(self, rule: Rule, name: str) -> str:
        return f"{self.file}: `document[{rule.number}].{name}`"

    def required_by(self, rule: Rule) -> list[str]:
        root, key = self.project.root, self.key(rule, "path")
        paths = globs.expand(root, rule.path)
        if not paths and not rule.is_pattern:
            raise PolicyError(f"{key} requires {rule.path}, which is not a file here. Correct the path.")
        if not all(inside(os.path.realpath(path), root) for path in paths):
            raise PolicyError(f"{key} reaches a link that leaves the repository. Name files inside it.")
        return paths


def load(project: Project, data_dir: str) -> Policy | None:
    path = os.path.join(project.root, FILE_NAME)
    if not os.path.lexists(path):
        return None
    if not inside(os.path.realpath(path), project.root):
        raise PolicyError(f"{path} is a link that leaves the repository. Make it a file.")
    try:
        data = read_bytes(path)
    except Unreadable as error:
        raise PolicyError(str(error)) from None
    content = seal((__version__, data.hex()))
    cached = cache.get(data_dir, "policy", path)
    if not cached or cached["content"] != content:
        from kronicle_shims.gate import policyfile  # tomllib costs more than the rest of a check.

        cached = {"content": content, **policyfile.parse(path, data)}
        cache.put(data_dir, cached, "policy", path)
    return Policy(project, cached)


def is_instruction_file(path: str, document: Document | None) -> bool:
    if document and document.described.get("source", {}).get("kind") == "instruction":
        return True
    name = path.replace(os.sep, "/")
    alike = [pattern for pattern in _INSTRUCTION_FILES if globs.matches(pattern.lower(), name.lower())]
    return any(globs.matches(pattern, name) or _is_on_case_blind_disk(path) for pattern in alike)


def _is_on_case_blind_disk(path: str) -> bool:
    """There a host that asks for CLAUDE.md is given claude.md."""
    folder, name = os.path.split(path)
    try:
        return os.path.samefile(path, os.path.join(folder, name.swapcase()))
    except OSError:
        return False
