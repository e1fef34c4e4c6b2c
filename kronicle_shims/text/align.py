"""Says what became of every block between two versions of a document."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from kronicle_shims.text.blocks import Block, is_respaced
from kronicle_shims.text.pairing import pair
from kronicle_shims.text.prose import is_reindented
from kronicle_shims.text.sequences import Pair, interleave, rising

UNCHANGED = ("kept", "format")


class Edit(NamedTuple):
    """`change` is kept, format, changed, moved, reordered, removed or added. `old` and `new` are indexes."""

    change: str
    old: int | None
    new: int | None


class Alignment:
    """Two versions side by side. Given `seen`, order is judged among those old blocks only.

    By old index, `successors` has the new index and `changes` the change of each block that was not removed.
    `backbone` holds the pairs that stayed in place. A block that left its place only because its whole
    section did is unchanged, and `carriers` has the old index of that section's heading.
    """

    def __init__(
        self, old: Sequence[Block], new: Sequence[Block], markdown: bool, seen: Sequence[bool] | None = None
    ) -> None:
        self.old = old
        self.new = new
        pairs, same = pair(old, new, markdown)
        self.successors = dict(pairs)
        self.changes = {i: _change(old[i], new[j], i in same) for i, j in pairs}
        for i, j in pairs:
            # Beside a block that came or went, the spacing is part of that change.
            if (
                old[i].is_loose is not None
                and is_respaced(old[i], new[j])
                and self.successors.get(i - 1, -1) == j - 1
            ):
                self.changes[i] = "changed"
        judged = [(i, j) for i, j in pairs if self.changes[i] in UNCHANGED and (seen is None or seen[i])]
        in_order = rising(judged)
        displaced = sorted(set(judged).difference(in_order)) if len(in_order) < len(judged) else []
        self.carriers = _carriers(old, new, displaced)
        self.changes.update((i, "reordered") for i, _ in displaced if i not in self.carriers)
        self.backbone = _fill_in(in_order, pairs)

    def edits(self) -> list[Edit]:
        """In the order of the new version, with each removed block where it used to be."""
        origins = {j: i for i, j in self.successors.items()}
        edits = []
        for i, j in interleave(self.backbone, len(self.old), len(self.new)):
            if j is not None:
                origin = origins.get(j)
                edits.append(Edit("added" if origin is None else self.changes[origin], origin, j))
            elif i not in self.successors:
                edits.append(Edit("removed", i, None))
        return edits


def align(old: Sequence[Block], new: Sequence[Block], markdown: bool) -> list[Edit]:
    """Covers every block of both versions once, in reading order."""
    return Alignment(old, new, markdown).edits()


def _change(old: Block, new: Block, says_the_same: bool) -> str:
    is_rewrapped = says_the_same and old.content != new.content
    if not says_the_same or (is_rewrapped and is_reindented(old.content, new.content)):
        return "changed"
    if old.path != new.path:
        return "moved"
    return "format" if is_rewrapped else "kept"


def _carriers(old: Sequence[Block], new: Sequence[Block], displaced: list[Pair]) -> dict[int, int]:
    carriers: dict[int, int] = {}
    old_ends, new_ends = (_section_ends(old), _section_ends(new)) if displaced else ({}, {})
    at = 0
    while at < len(displaced):
        heading, successor = displaced[at]
        stop = bisect_left(displaced, (old_ends.get(heading, heading + 1), 0), at)
        inside = [(i, j) for i, j in displaced[at + 1 : stop] if successor < j < new_ends[successor]]
        carriers.update((i, heading) for i, _ in rising(inside))
        at = stop
    return carriers


def _section_ends(blocks: Sequence[Block]) -> dict[int, int]:
    ends: dict[int, int] = {}
    opened: list[int] = []
    for at, block in enumerate(blocks):
        if block.kind == "heading":
            while opened and blocks[opened[-1]].level >= block.level:
                ends[opened.pop()] = at
            opened.append(at)
    return ends | dict.fromkeys(opened, len(blocks))


def _fill_in(anchors: list[Pair], pairs: list[Pair]) -> list[Pair]:
    """The anchors, and as many of the other pairs as fit between them."""
    if len(anchors) == len(pairs):
        return anchors
    olds, news = [i for i, _ in anchors], [j for _, j in anchors]
    return rising([(i, j) for i, j in pairs if bisect_left(olds, i) == bisect_left(news, j)])
