"""Making an edit tool's replacements in a text, and taking them back."""

from collections.abc import Sequence

from kronicle_shims.hosts.activity import Replacement
from kronicle_shims.text.decode import normalise

_CONTEXT = 30  # Characters.


def applied(text: str, replacements: Sequence[Replacement]) -> str | None:
    """A replacement of nothing adds to the end."""
    text += "\n" if text and not text.endswith("\n") else ""
    for made in replacements:
        old, new = normalise(made.old), normalise(made.new)
        if old not in text:
            return None
        text = text.replace(old, new, -1 if made.everywhere else 1) if old else text + new
    return text


def undone(text: str, replacements: Sequence[Replacement], guide: str) -> str | None:
    """Where the new text is empty or comes twice, what surrounds the old in `guide`, an earlier version, places it."""
    text = text.removesuffix("\n") + "\n"
    for made in reversed(replacements):
        old, new = normalise(made.old), normalise(made.new)
        pairs = [(old, new)]
        if old and guide.count(old) == 1 and old not in text:
            left, _, right = guide.partition(old)
            left, right = left[-_CONTEXT:], right[:_CONTEXT]
            pairs += [(a + old + b, a + new + b) for a, b in ((left, right), (left, ""), ("", right))]
        placed = next((pair for pair in pairs if text.count(pair[1]) == 1), None)
        if placed is None:
            return None
        text = text.replace(placed[1], placed[0])
    return text
