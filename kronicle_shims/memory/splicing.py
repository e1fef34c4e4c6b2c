"""Replacing or removing one block of a text, and leaving the others as they are. No I/O."""

from dataclasses import dataclass

from kronicle_shims.errors import KronicleError
from kronicle_shims.text.align import Edit
from kronicle_shims.text.blocks import Block, split


@dataclass
class Spliced:
    """`edits` lead from the blocks of the old text to those of `text`."""

    text: str
    edits: list[Edit]


def splice(text: str, old: list[Block], ordinals: list[int], content: str, markdown: bool) -> Spliced:
    """Puts `content`, which may be empty or several blocks, in the place of the blocks at `ordinals`."""
    first, last = ordinals[0], ordinals[-1]
    lines = text.split("\n")
    before, after = lines[: old[first].first_line - 1], lines[old[last].last_line :]
    if content and old[first].kind == "heading" and split(content, markdown)[0].kind == "paragraph":
        content = f"{'#' * old[first].level} {content}"
    for candidate in _candidates(before, content, after):
        new = split(candidate, markdown)
        made = len(new) - len(old) + last + 1 - first
        others = [*new[:first], *new[first + made :]]
        if (made > 0) == bool(content) and _texts(others) == _texts([*old[:first], *old[last + 1 :]]):
            return Spliced(candidate, _edits(old, new, first, last + 1, made))
    raise KronicleError(
        "that would change the blocks around it too, as an unclosed code fence does. "
        "Correct the text, or put the whole document."
    )


def _candidates(before: list[str], content: str, after: list[str]) -> list[str]:
    """Blank lines are added only if, without them, the text would run into its neighbours."""
    above, below = "\n".join(before).rstrip("\n"), "\n".join(after).lstrip("\n")
    apart = "\n\n".join(part for part in (above, content, below) if part)
    apart += "\n" if apart and not below else ""
    return ["\n".join([*before, content, *after]), apart] if content else [apart]


def _texts(blocks: list[Block]) -> list[str]:
    return [block.content for block in blocks]


def _edits(old: list[Block], new: list[Block], start: int, stop: int, made: int) -> list[Edit]:
    edits = [Edit("kept", at, at) for at in range(start)]
    edits.append(Edit("changed", start, start) if made else Edit("removed", start, None))
    edits += [Edit("removed", at, None) for at in range(start + 1, stop)]
    edits += [Edit("added", None, at) for at in range(start + 1, start + made)]
    following = enumerate(range(start + made, len(new)), stop)
    return edits + [Edit("kept" if old[i] == new[j] else "moved", i, j) for i, j in following]
