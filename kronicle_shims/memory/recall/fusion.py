"""One order from three, by reciprocal rank: words, meaning and recency. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass

from kronicle_shims.memory.recall.search import Candidate

FLOOR = 0.2  # A smaller cosine says nothing.
_DAMPING = 2
_WORDS, _MEANING, _RECENCY = 1.0, 1.5, 0.1


@dataclass
class Nearness:
    """`cosines` is by `Candidate.text`. `unmade` counts the texts that have no vector yet."""

    cosines: dict[int, float]
    neighbours: list[Candidate]
    unmade: int


def fuse(by_words: Sequence[Candidate], others: Sequence[Candidate], nearness: Nearness) -> list[Candidate]:
    """Each block once, the live ones first. `by_words` is in its own order."""
    every = list({match.block_id: match for match in (*others, *by_words)}.values())
    near = [match for match in every if nearness.cosines.get(match.text, 0) >= FLOOR]
    scores = dict.fromkeys((match.block_id for match in every), 0.0)
    for weight, order in (
        (_WORDS, by_words),
        (_MEANING, sorted(near, key=lambda match: (-nearness.cosines[match.text], -match.entry))),
        (_RECENCY, sorted(every, key=lambda match: -match.entry)),
    ):
        for rank, match in enumerate(order, 1):
            scores[match.block_id] += weight / (_DAMPING + rank)
    return sorted(every, key=lambda match: (not match.is_live, -scores[match.block_id]))
