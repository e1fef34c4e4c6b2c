"""Finds the words, and the white space, in which two texts differ."""

from collections.abc import Iterator
from typing import NamedTuple

from kronicle_shims.text.sequences import common, shared_ends, shared_length

# Texts are compared a window at a time, so the cost follows what gets shown and not their size.
_WINDOW = 20_000
_OPENING = "\"'`(["
_CLOSING = "\"'`)].,;:!?"


class WordChange(NamedTuple):
    """`removed` gave way to `added`, which starts at `at` in the new text."""

    at: int
    removed: str
    added: str


def differences(old: str, new: str) -> Iterator[WordChange]:
    """In order, and lazily."""
    tail = shared_ends(old, new)[1]
    while tail and not (old[-tail].isspace()):
        tail -= 1
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    i = j = 0
    while i < len(old) or j < len(new):
        same = _to_word_end(old, i, shared_length(old, new, i, j))
        i, j = i + same, j + same
        old_words, new_words = _window(old, i), _window(new, j)
        pairs = common(old_words, new_words)
        old_starts, new_starts = _starts(old, i, old_words), _starts(new, j, new_words)
        is_last = not pairs or max(len(old) - i, len(new) - j) <= _WINDOW
        for a, b in pairs:
            if old[i : old_starts[a]] != new[j : new_starts[b]]:
                yield from _narrow(j, old[i : old_starts[a]], new[j : new_starts[b]])
            i, j = old_starts[a] + len(old_words[a]), new_starts[b] + len(new_words[b])
        if is_last:
            yield from _narrow(j, old[i:], new[j:])
            return


def _to_word_end(text: str, start: int, length: int) -> int:
    """The length, cut back to the end of the last word that white space follows within it."""
    stretch = text[start : start + length]
    return len(stretch[: max(stretch.rfind(" "), stretch.rfind("\n"), 0)].rstrip())


def _window(text: str, start: int) -> list[str]:
    words = text[start : start + _WINDOW].split()
    return words if start + _WINDOW >= len(text) else words[:-1]


def _starts(text: str, at: int, words: list[str]) -> list[int]:
    starts = []
    for word in words:
        at = text.find(word, at)
        starts.append(at)
        at += len(word)
    return starts


def _narrow(at: int, old: str, new: str) -> Iterator[WordChange]:
    """Takes the white space and punctuation that both sides share out of a difference."""
    if old == new:
        return
    if not old.strip() or not new.strip():
        head, tail = shared_ends(old, new)
        yield WordChange(at + head, old[head : len(old) - tail], new[head : len(new) - tail])
        return
    (old_lead, old, old_trail), (new_lead, new, new_trail) = _margins(old), _margins(new)
    yield from _narrow(at, old_lead, new_lead)
    at += len(new_lead)
    if old != new:
        head, tail = shared_ends(old, new)
        head = min(head, len(old) - len(old.lstrip(_OPENING)))
        tail = min(tail, len(old) - len(old.rstrip(_CLOSING)))
        yield WordChange(at + head, old[head : len(old) - tail], new[head : len(new) - tail])
    yield from _narrow(at + len(new), old_trail, new_trail)


def _margins(text: str) -> tuple[str, str, str]:
    return text[: len(text) - len(text.lstrip())], text.strip(), text[len(text.rstrip()) :]
