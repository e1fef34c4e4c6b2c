"""The command that a check is about."""

from __future__ import annotations

import os

from kronicle_shims.front.rules import classify as rules
from kronicle_shims.gate.scope import inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


class Command:
    """With no `argv` it stands for any world-changing command in `cwd`."""

    __slots__ = ("argv", "cwd", "kind")

    def __init__(
        self, argv: Sequence[str], cwd: str, env: Mapping[str, str], world: Sequence[str] = ()
    ) -> None:
        self.argv = list(argv)
        self.cwd = cwd
        self.kind = (
            rules.classify(argv, cwd, env, world) if argv else rules.Classification(True, "", cwd, "", ())
        )

    def is_named_by(self, phrases: Sequence[str]) -> bool:
        """No phrases name every command."""
        return not (phrases and self.argv) or any(
            rules.matches(phrase, self.argv, self.kind) for phrase in phrases
        )

    def acts_in(self, folder: str) -> bool:
        """It runs there, or names a path there, as in `kubectl apply -f infra/prod/app.yaml`."""
        if inside(os.path.realpath(self.kind.target), folder):
            return True
        words = (word.rpartition("=")[2] for word in self.argv[1:] if "\0" not in word)
        named = (os.path.join(self.kind.target, word) for word in words)
        return any(os.path.exists(path) and inside(os.path.realpath(path), folder) for path in named)
