"""Which lines of a file an output holds, behind any line number, path or diff marker.

Hosts trim blanks, so blank lines and the ends of lines are left out of the comparison.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from kronicle_shims.front.mentions import header_name
from kronicle_shims.text.blocks import Block
from kronicle_shims.text.decode import legible
from kronicle_shims.text.lines import heading_level

# As `cat -n`, `grep -n`, the hosts' own tools and `git blame` write it.
_BLAME = r"\^?[0-9a-f]{7,40}\s(?:[^()]*\(.*?\s|[^()]*?\s)??(?=\d+\))"
_NUMBER = re.compile(rf"(?:{_BLAME}|[\s│]*L?)(\d{{1,9}})(?: *[│|]|[\t:→) -]|$)")
_AFTER_NUMBER = re.compile(r"\d+[:-]|[ \t]")  # A column or an offset, or padding.
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_UNSEEN = re.compile(r"\x1b\[[0-9;]*[mK]|\ufeff")  # Colours, and an encoding mark behind a line number.
_OWN_MESSAGE = re.compile(
    r"kronicle: (?:did NOT run|running|something you)[^\n]* changed\.\n.*?(?:\nRead the current text|\Z)",
    re.DOTALL,
)
_MOST_STARTS = 20  # Of a line that comes again and again. The others are reached from their neighbours.
_LONG = 200  # Characters. No host cuts a shorter line, except where it cuts the output.


def squeezed(text: str) -> str:
    return "\n".join(filter(None, (line.rstrip() for line in text.split("\n")))).lstrip()


def plain(output: str, is_quoted: Callable[[str], bool]) -> str:
    """Without colours, and without kronicle's own refusals and notices, which are never evidence.

    One stays if its first line `is_quoted` in a document, since it is then that document's text.
    """
    return _OWN_MESSAGE.sub(
        lambda found: found[0] if is_quoted(found[0].partition("\n")[0]) else "kronicle:",
        _UNSEEN.sub("", output),
    )


def _visible(line: str) -> str:
    return (_UNSEEN.sub("", line) if "\x1b" in line or "\ufeff" in line else line).rstrip()


class Printed(NamedTuple):
    """One line of an output. `forms` are the lines of a file that it could stand for."""

    place: int
    text: str
    number: int
    forms: Collection[str]


class Run(NamedTuple):
    """Lines of a file that follow each other there and in the output. Some may have been `spoiled` on the way."""

    lines: list[int]
    places: list[int]
    spoiled: list[int]
    is_labelled: bool  # The output gives the file's name, or the right line numbers.

    @property
    def weight(self) -> tuple[int, bool]:
        return len(self.lines), self.is_labelled


class Seen(NamedTuple):
    """Lines that were shown, and lines that may have been. Only one run makes a whole: see `seen_in`."""

    sure: Collection[int] = ()
    unsure: Collection[int] = ()
    spoiled: Collection[int] = ()
    is_one_run: bool = True


class ToolOutput:
    """A tool's output, sorted by which of `names` it puts each line under. The rest are under ""."""

    def __init__(self, text: str, names: Collection[str] = ()) -> None:
        self.removed: dict[str, list[str]] = {}  # The lines that a diff takes away.
        self._printed: dict[str, list[Printed]] = {}
        self._indexes: dict[str, dict[str, list[int]]] = {}
        starts = tuple(f"{name}{mark}" for name in names for mark in ":-")
        diffed, old_left, new_left, number = "", 0, 0, 0
        for place, line in enumerate(map(_visible, text.split("\n"))):
            mark = line[:1]
            if mark == "-" and old_left > 0:
                old_left -= 1
                self.removed.setdefault(diffed, []).append(line[1:])
            elif mark in " +" and new_left > 0:
                old_left, new_left, number = old_left - (mark != "+"), new_left - 1, number + 1
                self._printed.setdefault(diffed, []).append(Printed(place, line, number, (line[1:],)))
            elif mark == "@" and (hunk := _HUNK.match(line)):
                old_left, new_left, number = int(hunk[1] or 1), int(hunk[3] or 1), int(hunk[2]) - 1
                self._printed.setdefault(diffed, []).append(Printed(place, line, 0, ()))
            elif line and not line.startswith("\\ No newline"):
                old_left = new_left = 0
                if line.startswith("+++ "):
                    diffed = name if (name := header_name(line)) in names else ""
                self._add(place, line, starts)

    def runs(self, lines: Sequence[str], misread: Sequence[str] | None, names: Iterable[str]) -> list[Run]:
        """Of a file that goes by `names`. `misread` has its lines as a host shows them that takes it for UTF-8."""
        wanted = [
            (number, line, _visible(misread[number - 1]) if misread else line)
            for number, line in enumerate(map(_visible, lines), 1)
            if line
        ]
        return [run for name in ("", *names) if name in self._printed for run in self._runs(wanted, name)]

    def _add(self, place: int, line: str, starts: tuple[str, ...]) -> None:
        if line.startswith(starts):
            start = max(filter(line.startswith, starts), key=len)
            self._printed.setdefault(start[:-1], []).append(_printed(place, line[len(start) :], spaced=True))
        self._printed.setdefault("", []).append(_printed(place, line, spaced=False))

    def _runs(self, wanted: list[tuple[int, str, str]], name: str) -> list[Run]:
        printed = self._printed[name]
        if name not in self._indexes:
            self._indexes[name] = {}
            for at, each in enumerate(printed):
                for form in each.forms:
                    self._indexes[name].setdefault(form, []).append(at)
        index, runs, met, taken = self._indexes[name], [], Counter[str](), set[tuple[int, int]]()
        for row, (_, line, misread) in enumerate(wanted):
            starts = index.get(line) or index.get(misread or line) or ()
            if not starts and _is_exact(line, printed[0]):
                starts = [0]
            met[line] += 1
            for at in starts[:_MOST_STARTS] if met[line] <= _MOST_STARTS else ():
                if (row, at) not in taken:
                    before = _follow(wanted, printed, row, at, -1)
                    pairs = [*reversed(before), (row, at), *_follow(wanted, printed, row, at, 1)]
                    taken.update(pairs)
                    runs.append(_run([(wanted[r], printed[a]) for r, a in pairs], is_named=bool(name)))
        return runs


def best(runs: dict[str, list[Run]]) -> dict[str, list[Run]]:
    """By file. Files repeat each other and themselves, so each part of an output goes to its longest match."""
    weights: dict[int, tuple[int, bool]] = {}
    for run in sorted((run for found in runs.values() for run in found), key=lambda run: run.weight):
        weights.update(dict.fromkeys(run.places, run.weight))
    return {
        path: [run for run in found if any(weights[place] == run.weight for place in run.places)]
        for path, found in runs.items()
    }


def is_evidence(run: Run, lines: Sequence[str]) -> bool:
    """A heading or a stock line could have come from anywhere."""
    texts = [lines[number - 1] for number in run.lines]
    body = " ".join(text for text in texts if not heading_level(text))
    words = [word for word in body.split() if any(map(str.isalpha, word))]
    return run.is_labelled or len(words) >= 3 or len("".join(words)) >= 16 or (len(texts) > 1 and bool(words))


def are_cut(whole: Sequence[str], shown: Sequence[str]) -> bool:
    differing = [(line, text) for line, text in zip(whole, shown, strict=True) if line != text]
    return bool(differing) and all(
        _LONG < len(text) < len(line) and _is_spoiled(line, text) for line, text in differing
    )


def seen_in(runs: Sequence[Run]) -> Seen:
    """Two runs never make a whole: the output may have had a line between them that the file has lost."""
    rivals = Counter((run.places[0], len(run.lines)) for run in runs)
    repeats = Counter((run.lines[0], len(run.lines)) for run in runs)
    sure, unsure = set[int](), set[int]()
    for run in runs:
        size = len(run.lines)
        is_clear = repeats[run.lines[0], size] >= rivals[run.places[0], size]
        (sure if is_clear else unsure).update(set(run.lines).difference(run.spoiled))
    spoiled = {number for run in runs for number in run.spoiled}
    return Seen(sure, unsure, spoiled - sure, any(len(run.lines) >= len(sure) for run in runs))


def blocks_seen(lines: Sequence[str], blocks: Sequence[Block], seen: Seen) -> tuple[list[int], list[int]]:
    """The ordinals of the blocks that were shown whole, and of those that may have been."""
    missed = {number for number, line in enumerate(lines, 1) if _visible(line)}.difference(seen.sure)
    never, spoiled = missed.difference(seen.unsure), set(seen.spoiled)
    sure, unsure = [], []
    for ordinal, block in enumerate(blocks):
        numbers = range(block.first_line, block.last_line + 1)
        if missed.isdisjoint(numbers):
            sure.append(ordinal)
        elif never.isdisjoint(numbers) or not spoiled.isdisjoint(numbers):
            unsure.append(ordinal)
    return sure, unsure


def _printed(place: int, line: str, *, spaced: bool) -> Printed:
    """With `spaced`, a blank may stand between the line and what came before it."""
    forms, number = {line}, 0
    if found := _NUMBER.match(line):
        rest, number = line[found.end() :], int(found[1])
        more = _AFTER_NUMBER.match(rest)
        forms.update((rest, rest[more.end() if more else 0 :]))
    if line[:1] == "+" or (spaced and line[:1] == " "):
        forms.add(line[1:])
    elif line[:1] == ">":  # As plain `diff` marks a new line.
        forms.add(line[2:])
    if "\ufffd" in line:
        forms.update([legible(form).rstrip() for form in forms])
    return Printed(place, line, number, forms)


def _follow(
    wanted: list[tuple[int, str, str]], printed: list[Printed], row: int, at: int, step: int
) -> list[tuple[int, int]]:
    """The further pairs of a file's line and an output's, in one direction."""
    pairs = []
    row, at = row + step, at + step
    while 0 <= row < len(wanted) and 0 <= at < len(printed):
        (_, line, misread), each = wanted[row], printed[at]
        is_blank = "" in each.forms
        if _is_exact(line, each) or misread in each.forms or (not is_blank and _is_spoiled(line, each.text)):
            pairs.append((row, at))
            row += step
        elif not is_blank:
            break
        at += step
    return pairs


def _is_exact(line: str, printed: Printed) -> bool:
    """A host may trim the start of its output."""
    return line in printed.forms or (printed.place == 0 and line.lstrip() == printed.text)


def _is_spoiled(line: str, text: str) -> bool:
    is_cut = "truncated" in text and (line[:8] in text or line[-8:] in text)
    return is_cut or "\ufffd" in text or (len(line) > _LONG and line[:_LONG] in text)


def _run(pairs: list[tuple[tuple[int, str, str], Printed]], *, is_named: bool) -> Run:
    return Run(
        [number for (number, _, _), _ in pairs],
        [printed.place for _, printed in pairs],
        [number for (number, line, _), printed in pairs if not _is_exact(line, printed)],
        any(number == printed.number for (number, _, _), printed in pairs)
        or (is_named and not pairs[0][1].number),
    )
