"""Taking settings out again can leave other blanks than there were. A note of the difference gives them back."""

import hashlib
import json
import re
from difflib import SequenceMatcher

_MARK = "spacing "


def note(original: str, undone: str) -> list[str]:
    """One note that leads from `undone` to `original`, or none. It holds only blanks, so never a secret."""
    start = _shared(original, undone)
    end = _shared(original[start:][::-1], undone[start:][::-1])
    have, want = (re.findall(r"\w+|\W", text[start : len(text) - end]) for text in (undone, original))
    edits = [
        (start + len("".join(have[:first])), len("".join(have[first:last])), "".join(want[begin:stop]))
        for kind, first, last, begin, stop in SequenceMatcher(None, have, want).get_opcodes()
        if kind != "equal"
    ]
    if not edits or any(re.search(r"\w", text) for _, _, text in edits):
        return []
    return [_label(undone) + json.dumps(edits)]


def restored(undone: str, notes: list[str]) -> str:
    """A note applies only to the very text that it was made for."""
    label = _label(undone)
    edits = next((each.removeprefix(label) for each in notes if each.startswith(label)), "[]")
    for start, length, text in reversed(json.loads(edits)):
        undone = undone[:start] + text + undone[start + length :]
    return undone


def _shared(one: str, other: str) -> int:
    """The length of their common beginning."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _label(text: str) -> str:
    return _MARK + hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
