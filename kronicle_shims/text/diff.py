"""Shows a change in a few words: `Deploys go to [-prod-a-]{+prod-b+} first.`"""

from kronicle_shims.text.display import escape_controls
from kronicle_shims.text.sequences import shared_ends, shared_length
from kronicle_shims.text.words import WordChange, differences

CUT = "…"
_VISIBLE_BLANKS = str.maketrans({" ": "·", "\t": "→", "\n": "↵"})
_CONTEXTS = (80, 30, 10)
_NARROWEST_SIDE = 24
_SHORTEST_TYPO = 5


def word_diff(old: str, new: str, limit: int) -> str:
    """At most `limit` characters. Unchanged text is given up first, then long changes, then later ones."""
    if not old or not new:
        side = max(limit - len("[--]"), 1)
        return shorten(_wrap("[-", old, "-]", side) + _wrap("{+", new, "+}", side), limit)
    found, complete = _worth_showing(old, new, limit)
    return _fit(found, new, limit, complete) if found else shorten(new, min(limit, 2 * _CONTEXTS[0]))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else (text[: max(limit - 1, 0)] + CUT)[: max(limit, 0)]


def likely_typo(old: str, new: str) -> bool:
    """Was one word of five or more letters changed by one edit? Only ever a label."""
    found = differences(old, new)
    first = next(found, None)
    if first is None or next(found, None) is not None:
        return False
    old, new = first.removed, first.added
    if not (old.isalpha() and new.isalpha()) or max(len(old), len(new)) < _SHORTEST_TYPO:
        return False
    head, tail = shared_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return max(len(old), len(new)) == 1 or (len(old) == 2 and old == new[::-1])


def _worth_showing(old: str, new: str, limit: int) -> tuple[list[WordChange], bool]:
    """The differences that could fit, and whether those are all. Re-wrapping yields to any other."""
    most = limit // len("[-a-]") + 1
    wraps: list[WordChange] = []
    others: list[WordChange] = []
    for difference in differences(old, new):
        if not _is_wrap(difference):
            others.append(difference)
        elif len(wraps) <= most:
            wraps.append(difference)
        if len(others) > most:
            return others, False
    # Re-wrapping moves at least two breaks. A single one may be two commands joined.
    if others and len(wraps) > 1:
        return others, True
    return sorted(others + wraps, key=lambda difference: difference.at), len(wraps) <= most


def _is_wrap(difference: WordChange) -> bool:
    broken, joined = sorted((difference.removed, difference.added), key=lambda side: "\n" not in side)
    return broken.rstrip(" ") == "\n" and joined in ("", " ")


def _fit(found: list[WordChange], new: str, limit: int, complete: bool) -> str:
    for context in _CONTEXTS:
        text = "".join(_render(found, new, context, limit + 1))
        if len(text) <= limit and complete:
            return text
    side = limit
    while True:
        pieces = _render(found, new, _CONTEXTS[-1], side)
        text = "".join(pieces)
        if len(text) <= limit and complete:
            return text
        if side <= _NARROWEST_SIDE:
            return _first_pieces(pieces, found[0], limit)
        side = max(side * 4 // 5, _NARROWEST_SIDE)


def _first_pieces(pieces: list[str], first: WordChange, limit: int) -> str:
    text = pieces[0] + pieces[1]
    if len(text) >= limit:
        return shorten(CUT + _marked(first, max(2, (limit - len("…[--]{++}…")) // 2)) + CUT, limit)
    for piece in pieces[2:-1]:
        if len(text) + len(piece) >= limit:
            break
        text += piece
    return text.removesuffix(CUT) + CUT


def _render(found: list[WordChange], new: str, context: int, side: int) -> list[str]:
    """Unchanged stretches and marked differences, in turn."""
    pieces: list[str] = []
    done = 0
    for difference in found:
        pieces += [
            _elide(new, done, difference.at, context if pieces else 0, context),
            _marked(difference, side),
        ]
        done = difference.at + len(difference.added)
    return [*pieces, _elide(new, done, len(new), context, 0)]


def _elide(text: str, start: int, stop: int, head: int, tail: int) -> str:
    """Keeps about `head` characters at the start of a stretch and `tail` at its end, in whole words."""
    if stop - start <= head + tail + len(" … "):
        return text[start:stop]
    first, last = text[start : start + head], text[stop - tail : stop]
    return first[: first.rfind(" ") + 1] + CUT + (last[last.find(" ") :] if " " in last else "")


def _marked(difference: WordChange, side: int) -> str:
    removed, added = difference.removed, difference.added
    if removed and added and max(len(removed), len(added)) > side:
        # Two long words may look alike for longer than there is room to show.
        skipped = shared_length(removed, added) - side // 3
        if skipped > 1:
            removed, added = CUT + removed[skipped:], CUT + added[skipped:]
    if (removed or added).strip() and not (removed and added):
        return _wrap_alone(removed, added, side)
    return _wrap("[-", removed, "-]", side) + _wrap("{+", added, "+}", side)


def _wrap_alone(removed: str, added: str, side: int) -> str:
    """Words that came or went bring a space along, which reads better outside the marks."""
    text = removed or added
    lead = " " if text.startswith(" ") else ""
    trail = " " if text.endswith(" ") else ""
    opening, closing = ("[-", "-]") if removed else ("{+", "+}")
    return lead + _wrap(opening, text[len(lead) : len(text) - len(trail)], closing, side) + trail


def _wrap(opening: str, text: str, closing: str, side: int) -> str:
    shown = text[: side + 1]
    if shown.isspace():
        return opening + shorten(escape_controls(shown.translate(_VISIBLE_BLANKS)), side) + closing
    return opening + shorten(shown, side) + closing if shown else ""
