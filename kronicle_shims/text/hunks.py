"""Shows the changed lines of a block that is too large for a page, as many as fit."""

from collections.abc import Iterator
from typing import NamedTuple

from kronicle_shims.secrets.masking import mask
from kronicle_shims.text.diff import CUT, shorten
from kronicle_shims.text.sequences import common, gaps, shared_ends

_EXCERPT_LENGTH = 80
_LONG_LINE = 400
_LEAST_PROGRESS = 64


class Instalment(NamedTuple):
    """`text` is for printing. `known` is the block as its reader then has it: new up to a point, then old."""

    text: str
    known: str


def size(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))


def excerpt(text: str) -> str:
    """Masked first: a secret that was cut short no longer looks like one."""
    return shorten(" ".join(mask(text.lstrip()[:_LONG_LINE]).split()), _EXCERPT_LENGTH)


def next_instalment(old: str, new: str, first_line: int, room: int) -> Instalment:
    """Takes about `room` bytes, and always gets further."""
    printed: list[str] = []
    line, counted = first_line, 0
    for old_start, old_stop, start, stop in _hunks(old, new):
        line, counted = line + new.count("\n", counted, start), start
        note = _note(line, old[old_start:old_stop], stop - start)
        room -= size(note) + len("\n……\n".encode())
        if printed and room < min(stop - start, _LEAST_PROGRESS):
            return Instalment("\n".join(printed), new[:start] + old[old_start:])
        end = _fitting_end(new, start, stop, max(room, _LEAST_PROGRESS))
        printed += [note, _with_cuts_marked(new, start, end)] if end > start else [note]
        room -= size(new[start:end])
        if end < stop:
            return Instalment("\n".join(printed), new[:end] + old[old_stop:])
    return Instalment("\n".join(printed), new)


def _note(line: int, replaced: str, length: int) -> str:
    if not length:
        return f"[at line {line}, removed: {excerpt(replaced) or 'blank space'}]"
    return f"[from line {line}{', in place of longer text' if len(replaced) > 2 * length else ''}]"


def _fitting_end(text: str, start: int, stop: int, room: int) -> int:
    fitting = text[start : min(stop, start + room)]
    while size(fitting) > room:
        fitting = fitting[: len(fitting) * room // size(fitting)]
    if start + len(fitting) == stop:
        return stop
    half = len(fitting) // 2
    return start + (fitting.rfind("\n", half) + 1 or fitting.rfind(" ", half) + 1 or len(fitting))


def _with_cuts_marked(text: str, start: int, stop: int) -> str:
    starts_line = start == 0 or text[start - 1] == "\n"
    ends_line = stop == len(text) or "\n" in text[stop - 1 : stop + 1]
    return ("" if starts_line else CUT) + text[start:stop].removesuffix("\n") + ("" if ends_line else CUT)


def _hunks(old: str, new: str) -> Iterator[tuple[int, int, int, int]]:
    """Start and stop, in the old text and in the new, of each stretch that differs."""
    head, tail = shared_ends(old, new)
    # Out to whole lines, so that a change is read in its context, unless the line is a long one.
    if head < len(old):
        line_start = new.rfind("\n", 0, head) + 1
        head = line_start if head - line_start < _LEAST_PROGRESS // 2 else head
    line_rest = (new[len(new) - tail :][:_LONG_LINE] + "\n").index("\n")
    tail = max(tail - line_rest - 1, 0)
    old_pieces, new_pieces = _pieces(old[head : len(old) - tail]), _pieces(new[head : len(new) - tail])
    old_starts, new_starts = _starts(old_pieces, head), _starts(new_pieces, head)
    for olds, news in gaps(common(old_pieces, new_pieces), len(old_pieces), len(new_pieces)):
        yield old_starts[olds.start], old_starts[olds.stop], new_starts[news.start], new_starts[news.stop]


def _pieces(text: str) -> list[str]:
    """Lines. A long one is cut where its own text says, so that an insertion shifts no later cut."""
    pieces = [text]
    for separator, longest in (("\n", 0), (". ", _LONG_LINE), (", ", _LONG_LINE), (" ", 10 * _LONG_LINE)):
        pieces = [part for piece in pieces for part in _cut(piece, separator, longest)]
    return [piece for piece in pieces if piece]


def _cut(text: str, separator: str, longest: int) -> list[str]:
    if len(text) <= longest:
        return [text]
    *parts, last = text.split(separator)
    return [*(part + separator for part in parts), last]


def _starts(pieces: list[str], at: int) -> list[int]:
    return [at, *[at := at + len(piece) for piece in pieces]]
