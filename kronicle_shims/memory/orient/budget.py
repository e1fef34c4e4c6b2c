"""Fitting a briefing into a number of tokens."""

import json
from collections.abc import Callable, Sequence
from typing import TypeVar

CHARACTERS_PER_TOKEN = 4
Item = TypeVar("Item")
Shown = TypeVar("Shown")


class Budget:
    """What is taken first has priority. `omitted` counts, by list, what did not fit."""

    def __init__(self, tokens: int) -> None:
        self.left = tokens * CHARACTERS_PER_TOKEN
        self.omitted: dict[str, int] = {}

    def spend(self, value: object) -> None:
        self.left -= size(value)

    def take(
        self,
        name: str,
        items: Sequence[Item],
        show: Callable[[Item], Shown],
        *,
        share: float = 1,
        least: int = 0,
    ) -> list[Shown]:
        """As many as fit in a `share` of what is left, and the first `least` whether they fit or not."""
        taken: list[Shown] = []
        floor = self.left * (1 - share)
        for shown in map(show, items):
            if len(taken) >= least and self.left - size(shown) < max(floor, 0):
                break
            self.spend(shown)
            taken.append(shown)
        self.omit(name, len(items) - len(taken))
        return taken

    def omit(self, name: str, count: int) -> None:
        if count > 0:
            self.omitted[name] = self.omitted.get(name, 0) + count


def size(value: object) -> int:
    return len(json.dumps(value, separators=(",", ":"))) + 1
