"""Merging the chain, the read log and the log of decisions. Each has its own order, which no clock overrules."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from kronicle_shims import times

T = TypeVar("T")


@dataclass
class Slot:
    """What a record says of its place. `moment` is the clock's word, and `rank` settles a tie.

    The rest map the name of a sequence to a number in it. The record stands `at` these, `after` all up to those,
    and `before` all beyond those. `likely_before` counts only where a clock is `doubted`.
    """

    moment: int
    rank: tuple[int, int]
    at: dict[str, int] = field(default_factory=dict)
    after: dict[str, int] = field(default_factory=dict)
    before: dict[str, int] = field(default_factory=dict)
    likely_before: dict[str, int] = field(default_factory=dict)
    doubted: bool = False

    def precedes(self, other: "Slot") -> bool:
        if self._is_known_to(other) or other._is_known_to(self):
            return self._is_known_to(other)
        if abs(self.moment - other.moment) < times.MINUTE:
            return (self.moment, self.rank) < (other.moment, other.rank)
        before = self.before | self.likely_before if self.doubted or other.doubted else self.before
        return any(number > before.get(name, number) for name, number in other.at.items())

    def _is_known_to(self, other: "Slot") -> bool:
        return any(number <= other.after.get(name, -1) for name, number in self.at.items())


def merged(logs: Sequence[Sequence[tuple[Slot, T]]]) -> Iterator[T]:
    """Oldest first, as each log is."""
    queues = [deque(_steadied(log)) for log in logs]
    while queues := [queue for queue in queues if queue]:
        free = [q for q in queues if not any(p is not q and p[0][1].precedes(q[0][1]) for p in queues)]
        yield min(free or queues, key=lambda queue: (queue[0][0], queue[0][1].rank)).popleft()[2]


def _steadied(log: Sequence[tuple[Slot, T]]) -> Iterator[tuple[int, Slot, T]]:
    """A time that is still to come, or that goes back, counts as that of the record before."""
    moment, latest = 0, times.now() + times.MINUTE
    for place, item in log:
        if moment < place.moment <= latest:
            moment = place.moment
        place.doubted = abs(place.moment - moment) > times.MINUTE
        yield moment, place, item
