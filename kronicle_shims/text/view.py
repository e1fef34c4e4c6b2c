"""What one actor knows of one document, and how being shown something changes that.

A view is the document as the actor believes it to be. After a partial catch-up that is no version
that ever existed: the blocks it was shown are current, and those with a pending change are still the old ones.
"""

from collections.abc import Collection, Sequence

from kronicle_shims.text.align import UNCHANGED, Alignment, Edit
from kronicle_shims.text.blocks import Block, source
from kronicle_shims.text.sequences import Pair, interleave, shared_ends


class View:
    """Blocks that were not `seen` are there only so that the others pair up with the right successors."""

    def __init__(self, blocks: Sequence[Block], seen: Sequence[bool], whole: bool) -> None:
        self.blocks = list(blocks)
        self.seen = list(seen)
        self.whole = whole

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"View({self.blocks!r}, {self.seen!r}, {self.whole})"


def whole_view(blocks: Sequence[Block]) -> View:
    return View(blocks, [True] * len(blocks), True)


def empty_view() -> View:
    return View([], [], False)


def compare(view: View, current: Sequence[Block], markdown: bool) -> Alignment:
    return Alignment(view.blocks, current, markdown, view.seen)


def changes(view: View, current: Sequence[Block], markdown: bool) -> list[Edit]:
    """What is pending. `old` indexes `view.blocks`."""
    # Most edits are small, and the blocks before and after them need no aligning.
    head, tail = shared_ends(view.blocks, list(current))
    stop = len(view.blocks) - tail
    middle = View(view.blocks[head:stop], view.seen[head:stop], view.whole)
    edits = pending_edits(middle, compare(middle, current[head : len(current) - tail], markdown))
    return [Edit(edit.change, _shift(edit.old, head), _shift(edit.new, head)) for edit in edits]


def _shift(index: int | None, by: int) -> int | None:
    return None if index is None else index + by


def pending_edits(view: View, alignment: Alignment) -> list[Edit]:
    return [
        edit
        for edit in alignment.edits()
        if edit.change not in UNCHANGED and (view.whole if edit.old is None else view.seen[edit.old])
    ]


def learn(view: View, current: Sequence[Block], shown: Collection[int], markdown: bool) -> View:
    """The view after being shown these blocks of `current`. Every other pending change stays pending."""
    shown = set(shown)
    if current and shown.issuperset(range(len(current))):
        return whole_view(current)
    return absorb(view, compare(view, current, markdown), current, shown, told=())


def learn_glimpse(
    view: View,
    current: Sequence[Block],
    markdown: bool,
    sure: Collection[int],
    unsure: Collection[int],
    removed: Collection[str],
) -> View:
    """`learn`, for pieces of an output. An `unsure` block is relied on from now on, but clears no change.

    A block of the view is known to be gone if a diff showed all of its lines as `removed`.
    """
    alignment = compare(view, current, markdown)
    pending, gone = pending_edits(view, alignment), {"", *removed}
    shown = {*sure, *set(unsure).difference(edit.new for edit in pending)}
    lost = (edit.old for edit in pending if edit.new is None and edit.old is not None)
    told = [
        i for i in lost if removed and gone.issuperset(map(str.rstrip, source(view.blocks[i]).split("\n")))
    ]
    learnt = absorb(view, alignment, current, shown, told)
    return View(learnt.blocks, learnt.seen, learnt.whole or len({*sure, *unsure}) == len(current))


def absorb(
    view: View, alignment: Alignment, current: Sequence[Block], shown: set[int], told: Collection[int]
) -> View:
    """`learn`, for a reader that was also `told` that these blocks of its view were removed."""
    held, known = _sort_out(view, alignment, shown)
    still_held = {i: view.blocks[i] for i in held.difference(told)}
    return _weave(view, current, alignment.backbone, still_held, known)


def learn_own_edit(view: View, before: Sequence[Block], after: Sequence[Block], markdown: bool) -> View:
    """The view of an actor that turned `before` into `after`. What was pending before that stays pending."""
    past, own = compare(view, before, markdown), Alignment(before, after, markdown)
    held, known_before = _sort_out(view, past, set())
    known = {}
    for edit in own.edits():
        if edit.new is not None and edit.old is None:
            known[edit.new] = True
        elif edit.new is not None and edit.old in known_before:
            known[edit.new] = known_before[edit.old] or edit.change == "changed"
    in_place = dict(own.backbone)
    backbone = [(i, in_place[j]) for i, j in past.backbone if j in in_place]
    return _weave(view, after, backbone, {i: _follow(past, own, i) for i in held}, known)


def _follow(past: Alignment, own: Alignment, i: int) -> Block:
    """An outdated block, under the heading that the actor itself has since put its successor."""
    block = past.old[i]
    j = past.successors.get(i)
    if j is None or j not in own.successors or block.path != past.new[j].path or block.kind == "heading":
        return block
    return Block(
        block.kind, block.level, own.new[own.successors[j]].path, block.content, is_loose=block.is_loose
    )


def _sort_out(view: View, alignment: Alignment, shown: set[int]) -> tuple[set[int], dict[int, bool]]:
    """The old blocks that the next view holds on to, and the new ones it takes, with whether each is seen."""
    held = set()
    known = {} if view.whole else dict.fromkeys(range(len(alignment.new)), False)
    known.update(dict.fromkeys(shown, True))
    for i, is_seen in enumerate(view.seen):
        j = alignment.successors.get(i)
        if not is_seen:
            continue
        if j is None:
            held.add(i)
        elif _is_settled(alignment, i, shown):
            known[j] = True
        else:
            held.add(i)
            known.pop(j, None)
    return held, known


def _is_settled(alignment: Alignment, i: int, shown: set[int]) -> bool:
    # A section that changed places stays in its old place as a whole, until its heading is shown.
    i = alignment.carriers.get(i, i)
    return alignment.changes[i] in UNCHANGED or alignment.successors[i] in shown


def _weave(
    view: View, current: Sequence[Block], backbone: list[Pair], held: dict[int, Block], known: dict[int, bool]
) -> View:
    """Held blocks stay in their old places, and known ones take their current places."""
    blocks, seen = [], []
    for i, j in interleave(backbone, len(view.blocks), len(current)):
        if i is not None and i in held:
            blocks.append(held[i])
            seen.append(True)
        if j is not None and j in known:
            blocks.append(current[j])
            seen.append(known[j])
    has_seen_all = bool(current) and sum(known.values()) == len(current)
    return View(blocks, seen, view.whole or has_seen_all)
