"""Decides which new block is the successor of which old one."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from kronicle_shims.text.blocks import Block
from kronicle_shims.text.prose import unwrap
from kronicle_shims.text.sequences import Pair, common, gaps, pair_in_turn, rising, shared_ends

# Likeness only improves how a change is shown, so a wholesale rewrite goes without it.
_MOST_COMPARED = 2000
_COMPARED_LENGTH = 400
_MOST_HOLDERS_OF_A_WORD = 8
_PUNCTUATION = ".,;:!?()[]\"'`*"


class _Leftovers:
    """The blocks that have no partner yet, with their text as it is compared, and the pairs made so far."""

    def __init__(self, old: Sequence[Block], new: Sequence[Block], markdown: bool) -> None:
        self.old = dict(enumerate(old))
        self.new = dict(enumerate(new))
        self.old_texts, self.new_texts = _comparable_texts(old, new, markdown)
        self.pairs: list[Pair] = []

    def take(self, pairs: Iterable[Pair]) -> None:
        """Passes over any pair whose blocks are not both free."""
        for i, j in pairs:
            if i in self.old and j in self.new:
                del self.old[i], self.new[j]
                self.pairs.append((i, j))

    def take_alike(self, key: Callable[[Block, Hashable], Hashable], in_order: bool = False) -> None:
        old = [(i, key(block, self.old_texts[i])) for i, block in self.old.items()]
        new = [(j, key(block, self.new_texts[j])) for j, block in self.new.items()]
        if in_order:
            pairs = common([entry[1] for entry in old], [entry[1] for entry in new])
            self.take((old[i][0], new[j][0]) for i, j in pairs)
        else:
            self.take(pair_in_turn(old, new))


def pair(old: Sequence[Block], new: Sequence[Block], markdown: bool) -> tuple[list[Pair], set[int]]:
    """The pairs, sorted, and the old blocks among them whose partner says the same, in whatever place."""
    head, tail = shared_ends(old, new)
    left = _pair_up(old[head : len(old) - tail], new[head : len(new) - tail], markdown)
    pairs = [
        *zip(range(head), range(head), strict=True),
        *((head + i, head + j) for i, j in sorted(left.pairs)),
        *zip(range(len(old) - tail, len(old)), range(len(new) - tail, len(new)), strict=True),
    ]
    same = {head + i for i, j in left.pairs if left.old_texts[i] == left.new_texts[j]}
    return pairs, same.union(range(head), range(len(old) - tail, len(old)))


def _pair_up(old: Sequence[Block], new: Sequence[Block], markdown: bool) -> _Leftovers:
    """From the surest evidence to the weakest."""
    left = _Leftovers(old, new, markdown)
    left.take_alike(lambda block, text: (text, block.path), in_order=True)
    left.take_alike(lambda block, text: (text, block.path))
    left.take_alike(lambda _, text: text, in_order=True)
    left.take_alike(lambda _, text: text)
    similar = _similar(left.old, left.new)
    left.take([(i, j) for i, j in similar if left.old[i].path == left.new[j].path])
    left.take(_in_the_same_gap(left))
    left.take_alike(lambda block, _: _slot(block))
    left.take(similar)
    left.take(_renamed_headings(left, old, new))
    return left


def _slot(block: Block) -> Hashable:
    return block.path, block.kind == "heading"


def _comparable_texts(
    old: Sequence[Block], new: Sequence[Block], markdown: bool
) -> tuple[list[Hashable], list[Hashable]]:
    """Unwrapping is slow, so it is kept for paragraphs that differ from another in white space alone."""
    spellings: dict[str, list[str]] = {}
    for content in {block.content for block in (*old, *new) if markdown and block.kind == "paragraph"}:
        spellings.setdefault(content.replace("\n", "").replace(" ", "").replace("\t", ""), []).append(content)
    unwrapped = {each: unwrap(each) for group in spellings.values() if len(group) > 1 for each in group}

    def text(block: Block) -> Hashable:
        content = unwrapped.get(block.content, block.content) if block.kind == "paragraph" else block.content
        return block.kind, block.level, content

    return [text(block) for block in old], [text(block) for block in new]


def _in_the_same_gap(left: _Leftovers) -> list[Pair]:
    """Leftovers under one path that stand between the same two neighbours."""
    pairs = []
    if left.old and left.new:
        for olds, news in gaps(rising(sorted(left.pairs)), len(left.old_texts), len(left.new_texts)):
            pairs += pair_in_turn(
                ((i, _slot(left.old[i])) for i in olds if i in left.old),
                ((j, _slot(left.new[j])) for j in news if j in left.new),
            )
    return pairs


def _renamed_headings(left: _Leftovers, old: Sequence[Block], new: Sequence[Block]) -> list[Pair]:
    """However unlike two headings are, one became the other if their sections open with the same block."""
    return [
        (i - 1, j - 1)
        for i, j in sorted(left.pairs)
        if i and j and _opens(old[i - 1], old[i]) and _opens(new[j - 1], new[j])
    ]


def _opens(heading: Block, block: Block) -> bool:
    return heading.kind == "heading" and (block.kind != "heading" or block.level > heading.level)


def _similar(old: dict[int, Block], new: dict[int, Block]) -> list[Pair]:
    """Candidates that share half their words, best first."""
    if not old or not new or len(old) + len(new) > _MOST_COMPARED:
        return []
    new_words = {j: _words(block) for j, block in new.items()}
    holders: dict[str, list[int]] = {}
    for j, words in new_words.items():
        for word in words:
            holders.setdefault(word, []).append(j)
    scored = []
    for i, block in old.items():
        words = _words(block)
        rarest = sorted((len(holders[word]), word) for word in words if word in holders)[:4]
        for j in {j for _, word in rarest for j in holders[word][:_MOST_HOLDERS_OF_A_WORD]}:
            likeness = 2 * len(words & new_words[j]) / (len(words) + len(new_words[j]))
            if likeness >= 0.5 and (block.kind == "heading") == (new[j].kind == "heading"):
                scored.append((-likeness, i, j))
    return [(i, j) for _, i, j in sorted(scored)]


def _words(block: Block) -> set[str]:
    return {word.strip(_PUNCTUATION) for word in block.content[:_COMPARED_LENGTH].lower().split()}
