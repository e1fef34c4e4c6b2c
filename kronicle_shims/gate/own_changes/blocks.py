"""Takes an actor's own changes out of a comparison, block by block. No I/O."""

import operator
import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import groupby

from kronicle_shims.gate.change import Comparison
from kronicle_shims.gate.own_changes import tree
from kronicle_shims.gate.own_changes.words import Typed
from kronicle_shims.text import view as views
from kronicle_shims.text.align import Edit
from kronicle_shims.text.blocks import Block, is_respaced, source, split
from kronicle_shims.text.sequences import interleave
from kronicle_shims.text.view import View

Step = tuple[int | None, int | None]  # A block's place in the view, and in the text.


class EditedPlaces:
    """The places where a text differs from a view. `own` grows as they are found to be the actor's.

    `earlier` are edits that were pending before its call. `is_brought` tells what git brought.
    """

    def __init__(
        self,
        comparison: Comparison,
        earlier: Collection[Edit],
        is_brought: Callable[[Block | None, Block | None], bool],
    ) -> None:
        self.view, self.text, self.markdown, self.current = comparison
        backbone = views.compare(self.view, self.current, self.markdown).backbone
        self.steps: list[Step] = list(interleave(backbone, len(self.view.blocks), len(self.current)))
        self.own: set[Step] = set()
        # A block that is only under another heading now is not itself what was pending.
        earlier = [edit for edit in earlier if edit.change != "moved"]
        olds, news = {edit.old for edit in earlier} - {None}, {edit.new for edit in earlier} - {None}
        self._open = {
            step
            for step in filter(self._differs, self.steps)
            if step[0] not in olds and step[1] not in news and not is_brought(*self._blocks(step))
        }

    def take_typed(self, typed: Typed, *, only_appended: bool) -> None:
        """Words may pass from one block to the next, so the neighbours that are left are tried together."""

        def take(steps: list[Step]) -> None:
            if (not only_appended or self._is_appended(steps)) and typed.explains(*self._texts(steps)):
                self.own.update(steps)

        for step in self._open:
            take([step])
        for run in self._runs():
            take(run)

    def take_formatted(self) -> None:
        runs = list(self._runs())
        if not runs:
            return
        now = tree.of(self._text_without(()))
        for steps in self._likely_formatted(runs):
            if steps and tree.of(self._text_without(steps)) == now:
                self.own.update(steps)
                return

    def learned(self) -> View:
        """What the actor knows, having made its own changes. Those in a part that it never read teach it nothing."""
        known = {step for run in self._runs(self.own) if self._is_read(run) for step in run}
        before = split(self._text_without(known), self.markdown)
        return views.learn_own_edit(self.view, before, self.current, self.markdown)

    def _likely_formatted(self, runs: list[list[Step]]) -> Iterator[set[Step]]:
        """All of it; then without the blocks whose words have changed; then without those whose marks have."""
        yield {step for run in runs for step in run}
        alike = {step for run in runs for step in self._with_same_words(run)}
        yield alike
        by_letters: dict[str, list[Step]] = {}  # A block's old and new form may be two steps.
        for step in filter(alike.__contains__, self.steps):
            by_letters.setdefault(max(map(_letters, self._texts([step]))), []).append(step)
        same = (steps for steps in by_letters.values() if operator.eq(*map(tree.of, self._texts(steps))))
        yield {step for steps in same for step in steps}

    def _with_same_words(self, run: list[Step]) -> list[Step]:
        old, new = map(_letters, self._texts(run))
        if old == new:
            return run
        letters = {step: [_letters(text) for text in self._texts([step])] for step in run}
        olds, news = zip(*letters.values(), strict=True)
        shared = set(olds).intersection(news) | {""}
        return [step for step in run if shared.issuperset(letters[step])]

    def _runs(self, among: set[Step] | None = None) -> Iterator[list[Step]]:
        wanted = self._open - self.own if among is None else among
        return (list(run) for is_wanted, run in groupby(self.steps, wanted.__contains__) if is_wanted)

    def _blocks(self, step: Step) -> tuple[Block | None, Block | None]:
        old, new = step
        return None if old is None else self.view.blocks[old], None if new is None else self.current[new]

    def _differs(self, step: Step) -> bool:
        old, new = self._blocks(step)
        return not (old and new) or source(old) != source(new) or is_respaced(old, new)

    def _texts(self, steps: list[Step]) -> tuple[str, str]:
        olds, news = zip(*map(self._blocks, steps), strict=True)
        return _joined(list(filter(None, olds))), _joined(list(filter(None, news)))

    def _is_read(self, steps: list[Step]) -> bool:
        return self.view.whole or any(old is not None and self.view.seen[old] for old, _ in steps)

    def _is_appended(self, steps: list[Step]) -> bool:
        old, new = self._texts(steps)
        return new.startswith(old) and self._end.issuperset(steps)

    @cached_property
    def _end(self) -> set[Step]:
        """The last block that the view and the text share, and all after it."""
        last = max((at for at, step in enumerate(self.steps) if None not in step), default=0)
        return set(self.steps[last:])

    def _text_without(self, undone: Collection[Step]) -> str:
        blocks = (self._blocks(step)[step not in undone] for step in self.steps)
        return _joined(list(filter(None, blocks))) + "\n"


def _joined(blocks: list[Block]) -> str:
    parts = (("\n" if block.is_loose is False else "\n\n") + source(block) for block in blocks)
    return "".join(parts).removeprefix("\n").removeprefix("\n")


def _letters(text: str) -> str:
    """A formatter may number a list anew."""
    return re.sub(r"(?m)^[\s>]*\d+[.)]|[\W_]", "", text)
