"""Whether an edit was typed: what it adds and what it removes both stand in a command line. No I/O."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kronicle_shims.text.sequences import common

_WORD = r"[^\W_]+"
_JOINED = r"\\[a-zA-Z]|[$/\d][aic]"  # What may cling to a word: `printf 'a\nb'`, and sed's `$aText`.


class Typed:
    def __init__(self, line: str) -> None:
        self.line = line
        self.words = {*words_of(line), *words_of(re.sub(_JOINED, " ", line))}

    def holds_whole(self, text: str) -> bool:
        """Whether the line has all of this text in one piece, as a here-document or in quotes."""
        plain = self.line.replace("'\\''", "'").replace("'\"'\"'", "'")
        unescaped = re.sub(r"\\([$`\"\\])", r"\1", re.sub(r"\\[nt]", " ", plain))
        if not (words := text.split()):
            return False
        # Its ends must be those of the quotes or the here-document: a stranger may have cut the file short.
        whole = r"\s+".join(map(re.escape, words))
        bounded = rf"""['"]\s*{whole}\s*['"]|<<\W*(\w+).*\n\s*{whole}\s*\n\s*\1\b"""
        return any(
            " ".join(words) in " ".join(form.split()) and re.search(bounded, form)
            for form in (plain, unescaped)
        )

    def explains(self, old: str, new: str) -> bool:
        before, after = words_of(old), words_of(new)
        if before == after:
            return self._explains_marks(old, new)
        return all(self._explains_words(before[a], after[b]) for a, b in _differences(before, after))

    def _explains_words(self, removed: Sequence[str], added: Sequence[str]) -> bool:
        if self.words.issuperset((*removed, *added)):
            return True
        # `s/colour/color/` also changes "colours".
        return len(removed) == len(added) and all(
            self.words.issuperset((old, new))
            or any(
                old.replace(part, other) == new
                for part in self.words
                if len(part) > 1 and part in old
                for other in self.words
                if other in new
            )
            for old, new in zip(removed, added, strict=True)
        )

    def _explains_marks(self, old: str, new: str) -> bool:
        """Nearly any line has a `.` or a `-`, so a mark that is part of a word needs a word beside it too."""
        before, after = old.split(), new.split()
        whole_words = [word for a, b in _differences(before, after) for word in (*before[a], *after[b])]
        if whole_words and all(word in self.line for word in whole_words):
            return True
        before, after = (re.findall(rf"{_WORD}|\S|\s+", text) for text in (old, new))
        for a, b in _differences(before, after):
            marks = "".join((*before[a], *after[b])).split()
            beside = words_of("".join(before[: a.start]))[-1:] + words_of("".join(before[a.stop :]))[:1]
            if not set("".join(marks)).issubset(self.line) or (beside and self.words.isdisjoint(beside)):
                return False
        return True


def words_of(text: str) -> list[str]:
    return re.findall(_WORD, text)


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[slice, slice]]:
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *common(old, new), (len(old), len(new))]):
        if (next_i, next_j) != (i + 1, j + 1):
            yield slice(i + 1, next_i), slice(j + 1, next_j)
