"""Merkle roots over ranges of the chain, in one pass and constant memory."""

from collections.abc import Iterable
from hashlib import sha256

from kronicle_shims.ledger.events import Event

Range = tuple[int, int]


class Roots:
    """Add the events in order. `found` then has the root of each range that they covered."""

    def __init__(self, ranges: Iterable[Range]) -> None:
        self.found: dict[Range, str] = {}
        self._ends: dict[int, set[int]] = {}
        for first, last in ranges:
            self._ends.setdefault(first, set()).add(last)
        self._peaks: dict[int, list[bytes]] = {}  # By first seq: the roots of the full subtrees so far.

    def add(self, event: Event) -> None:
        if event.seq in self._ends:
            self._peaks[event.seq] = []
        if not self._peaks:
            return
        leaf = sha256(f'{{"seq":{event.seq},"this_hash":"{event.this_hash}"}}'.encode()).digest()
        for first, peaks in list(self._peaks.items()):
            _grow(peaks, leaf, event.seq - first + 1)
            if event.seq in self._ends[first]:
                self.found[first, event.seq] = _root(peaks)
                self._ends[first].remove(event.seq)
                if not self._ends[first]:
                    del self._peaks[first]


def _grow(peaks: list[bytes], node: bytes, leaves: int) -> None:
    while leaves % 2 == 0:
        node, leaves = sha256(peaks.pop() + node).digest(), leaves // 2
    peaks.append(node)


def _root(peaks: list[bytes]) -> str:
    """Joining from the right is the same as moving each odd node up unchanged."""
    node = peaks[-1]
    for left in reversed(peaks[:-1]):
        node = sha256(left + node).digest()
    return node.hex()
