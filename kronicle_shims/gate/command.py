"""The command that a check is about."""

import os
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Self

from kronicle_shims.front import action
from kronicle_shims.front.request import HOST, Request
from kronicle_shims.front.rules import classify as rules
from kronicle_shims.front.rules.classify import Classification
from kronicle_shims.front.settings import Settings
from kronicle_shims.gate.scope import inside
from kronicle_shims.git import aliases


def classify(
    argv: Sequence[str], cwd: str, env: Mapping[str, str], world: Sequence[str] = ()
) -> Classification:
    return rules.classify(argv, cwd, env, world, aliases.look_up)


class Command(NamedTuple):
    """With no `argv` it stands for any world-changing command in its folder."""

    argv: Sequence[str]
    kind: Classification
    env: Mapping[str, str] = MappingProxyType({})

    @classmethod
    def of(
        cls,
        argv: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        settings: Settings | None = None,
        *,
        named: bool = True,
    ) -> Self:
        if not argv:
            return cls(argv, Classification(True, "", cwd, "", ()), env)
        return cls(
            argv, action.judge(argv, cwd, env, settings or Settings(), aliases.look_up, named=named), env
        )

    @classmethod
    def asked_by(cls, request: Request) -> Self:
        return cls.of(
            request.argv, request.folder(), request.env, request.settings, named=request.layer != HOST
        )

    def is_named_by(self, phrases: Sequence[str]) -> bool:
        """No phrases name every command."""
        return not (phrases and self.argv) or any(
            action.is_named(phrase, self.argv, self.kind) for phrase in phrases
        )

    def acts_in(self, folder: str) -> bool:
        """It runs there, or names a path there, as in `kubectl apply -f infra/prod/app.yaml`."""
        if inside(os.path.realpath(self.kind.target), folder):
            return True
        words = (word.rpartition("=")[2] for word in self.argv[1:] if "\0" not in word)
        named = (os.path.join(self.kind.target, word) for word in words)
        return any(os.path.exists(path) and inside(os.path.realpath(path), folder) for path in named)
