"""What two sequences have in common, in near-linear time whatever they hold."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Sequence

Items = Sequence[Hashable]
Pair = tuple[int, int]
# Where a run of equal items starts on each side, its length, and the run before it.
Trail = tuple[int, int, int, "Trail | None"]

_MOST_EXACT_EDITS = 100
_DEEPEST = 3


def shared_length(old: Items, new: Items, old_start: int = 0, new_start: int = 0) -> int:
    """How many items are equal from these places on. Compares slices, which is done in C."""
    most = min(len(old) - old_start, len(new) - new_start)
    length, step = 0, 1
    while step and length < most:
        end = min(length + step, most)
        if old[old_start + length : old_start + end] == new[new_start + length : new_start + end]:
            length, step = end, step * 2
        else:
            step //= 4
            step = step or int(end - length > 1)
    return length


def shared_ends(old: Items, new: Items) -> tuple[int, int]:
    """The lengths of the common head and of the common tail, which do not overlap."""
    head = shared_length(old, new)
    return head, shared_length(old[head:][::-1], new[head:][::-1])


def common(old: Items, new: Items, depth: int = 0) -> list[Pair]:
    """Places of equal items, rising on both sides: as many as can be, unless the edits are very many."""
    head, tail = shared_ends(old, new)
    middle = _common_middle(old[head : len(old) - tail], new[head : len(new) - tail], depth)
    return [
        *zip(range(head), range(head), strict=True),
        *((head + i, head + j) for i, j in middle),
        *zip(range(len(old) - tail, len(old)), range(len(new) - tail, len(new)), strict=True),
    ]


def _common_middle(old: Items, new: Items, depth: int) -> list[Pair]:
    shared = set(old).intersection(new)
    if not shared:
        return []
    # Deeper down there are many small problems, and each gets less patience.
    exact = _fewest_edits(old, new, _MOST_EXACT_EDITS if depth < 2 else 8)
    if exact is not None:
        return exact
    old_places = [i for i, item in enumerate(old) if item in shared]
    new_places = [j for j, item in enumerate(new) if item in shared]
    if depth == 0:
        pairs = common([old[i] for i in old_places], [new[j] for j in new_places], 1)
        return [(old_places[i], new_places[j]) for i, j in pairs]
    anchors = rising(_unique_pairs(old, new)) if depth < _DEEPEST else []
    if not anchors:
        return rising(pair_in_turn(((i, old[i]) for i in old_places), ((j, new[j]) for j in new_places)))
    pairs = list(anchors)
    for olds, news in gaps(anchors, len(old), len(new)):
        if olds and news:
            inner = common(old[olds.start : olds.stop], new[news.start : news.stop], depth + 1)
            pairs += [(olds.start + i, news.start + j) for i, j in inner]
    return sorted(pairs)


def _fewest_edits(old: Items, new: Items, most: int) -> list[Pair] | None:
    """Myers's search. It prefers a replacement to a removal and a far-off addition, which matters
    among equal items: the reader of the third "Wait." must learn that the third one changed."""
    if abs(len(old) - len(new)) > most:
        return None
    # By diagonal: the furthest place in `old` that this many edits reach, and the way there.
    reach: dict[int, tuple[int, Trail | None]] = {0: (-1, None)}
    effort = 50 * (len(old) + len(new))
    for edits in range(most + 1):
        for diagonal in range(-edits, edits + 1, 2):
            i, trail = -1, None
            for origin, advance in ((diagonal, 1), (diagonal - 1, 1), (diagonal + 1, 0)):
                if origin in reach and i < reach[origin][0] + advance <= min(len(old), len(new) + diagonal):
                    i, trail = reach[origin][0] + advance, reach[origin][1]
            if i < 0:
                continue
            j = i - diagonal
            if i < len(old) and j < len(new) and old[i] == new[j]:
                length = shared_length(old, new, i, j)
                i, trail, effort = i + length, (i, j, length, trail), effort - length
            if i == len(old) and i - diagonal == len(new):
                return _pairs_along(trail)
            reach[diagonal] = (i, trail)
        if effort < 0:
            break
    return None


def _pairs_along(trail: Trail | None) -> list[Pair]:
    pairs: list[Pair] = []
    while trail:
        i, j, length, trail = trail
        pairs += zip(range(i + length - 1, i - 1, -1), range(j + length - 1, j - 1, -1), strict=True)
    return pairs[::-1]


def _unique_pairs(old: Items, new: Items) -> list[Pair]:
    in_new = _only_places(new)
    return [(i, in_new[item]) for item, i in _only_places(old).items() if item in in_new]


def _only_places(items: Items) -> dict[Hashable, int]:
    last = dict(zip(items, range(len(items)), strict=True))
    first = dict(zip(reversed(items), range(len(items) - 1, -1, -1), strict=True))
    return {item: place for item, place in last.items() if first[item] == place}


def pair_in_turn(old: Iterable[tuple[int, Hashable]], new: Iterable[tuple[int, Hashable]]) -> list[Pair]:
    """Of (place, key) entries, pairs the first of each key with the first, the second with the second."""
    waiting: dict[Hashable, list[int]] = {}
    for j, key in reversed(list(new)):
        waiting.setdefault(key, []).append(j)
    return [(i, waiting[key].pop()) for i, key in old if waiting.get(key)]


def rising(pairs: Sequence[Pair]) -> list[Pair]:
    """Of pairs sorted by their first place, the most whose second places rise too."""
    ends: list[int] = []
    ranks = []
    for _, j in pairs:
        rank = bisect_left(ends, j)
        ends[rank : rank + 1] = [j]
        ranks.append(rank)
    chosen = []
    wanted = len(ends) - 1
    for pair, rank in zip(reversed(pairs), reversed(ranks), strict=True):
        if rank == wanted:
            chosen.append(pair)
            wanted -= 1
    return chosen[::-1]


def gaps(pairs: Iterable[Pair], old_count: int, new_count: int) -> Iterator[tuple[range, range]]:
    """The places that rising pairs leave out between them, wherever there are any."""
    old_start = new_start = 0
    for i, j in (*pairs, (old_count, new_count)):
        if i > old_start or j > new_start:
            yield range(old_start, i), range(new_start, j)
        old_start, new_start = i + 1, j + 1


def interleave(
    pairs: Iterable[Pair], old_count: int, new_count: int
) -> Iterator[tuple[int | None, int | None]]:
    """Every place of both sides in reading order: rising pairs together, the others alone, old first."""
    old_start = new_start = 0
    for old_stop, new_stop in (*pairs, (old_count, new_count)):
        for i in range(old_start, old_stop):
            yield i, None
        for j in range(new_start, new_stop):
            yield None, j
        if old_stop < old_count:
            yield old_stop, new_stop
        old_start, new_start = old_stop + 1, new_stop + 1
