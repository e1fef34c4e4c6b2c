"""Which lines of a file an output really holds. Hosts trim blanks, so those are left out of the comparison."""

from collections.abc import Callable

from kronicle_shims.text.blocks import Block


def squeezed(text: str) -> str:
    return "\n".join(filter(None, (line.rstrip() for line in text.split("\n")))).lstrip()


def lines_shown(lines: list[str], first: int, last: int | None, output: str | None) -> set[int]:
    """Of lines `first` to `last`, the runs from either end that are in `output`. With no output, all of them."""
    numbers = [
        n
        for n in range(first, min(len(lines), len(lines) if last is None else last) + 1)
        if lines[n - 1].strip()
    ]
    if output is None:
        return set(numbers)
    output = squeezed(output) + "\n"

    def is_there(run: list[int]) -> bool:
        return squeezed("\n".join(lines[number - 1] for number in run)) + "\n" in output

    head = _longest(len(numbers), lambda count: is_there(numbers[:count]))
    # Two runs never make a whole: the output may have had a line between them that the file has lost.
    tail = _longest(len(numbers) - head - 1, lambda count: is_there(numbers[-count:]))
    return {*numbers[:head], *numbers[len(numbers) - tail :]}


def misread_lines_shown(lines: list[str], first: int, last: int | None, output: str) -> set[int]:
    """A line of which nothing is legible counts when all the others that were asked for do."""
    shown = lines_shown(lines, first, last, output)
    if shown and shown == lines_shown(lines, first, last, None):
        return set(range(first, min(len(lines), last or len(lines)) + 1))
    return shown


def blocks_shown(text: str, blocks: list[Block], shown: set[int]) -> list[int] | None:
    """The ordinals of the blocks that were shown whole. None if nothing of the text was left out."""
    missed = {number for number, line in enumerate(text.split("\n"), 1) if line.strip()} - shown
    if not missed:
        return None
    return [
        n for n, block in enumerate(blocks) if missed.isdisjoint(range(block.first_line, block.last_line + 1))
    ]


def _longest(most: int, holds: Callable[[int], bool]) -> int:
    least = 0
    while least < most:
        middle = (least + most + 1) // 2
        least, most = (middle, most) if holds(middle) else (least, middle - 1)
    return least
