"""A view as it is stored: one line of JSON that leans on a stored version of the document, its base.

    ""                                        all of the base
    {"v":1,"seen":[[0,2],[5,6]]}              the base, of which these ranges of blocks were seen
    {"v":1,"whole":true,"blocks":[PART,...]}  anything else

A PART is `[start, stop, seen]`, a range of the base's blocks, or `[kind, level, path, content, seen]`.
A block in a list or quote has `is_loose` after its content.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from kronicle_shims.front import jsonlite
from kronicle_shims.text.blocks import Block
from kronicle_shims.text.view import View, whole_view

_VERSION = 1


def encode(view: View, base: Sequence[Block]) -> str:
    if view.blocks == list(base):
        if view.whole and all(view.seen):
            return ""
        if not view.whole and not all(view.seen):
            return _encode_subset(at for at, is_seen in enumerate(view.seen) if is_seen)
    return jsonlite.dumps({"v": _VERSION, "whole": view.whole, "blocks": _parts(view, base)})


def decode(code: str, base: Sequence[Block]) -> View:
    """Raises ValueError for a code that is damaged, too new, or does not fit the base."""
    if not code:
        return whole_view(base)
    try:
        stored = _load(code)
        if "seen" in stored:
            return _decode_subset(stored["seen"], base)
        return _decode_parts(stored["blocks"], bool(stored["whole"]), base)
    except (KeyError, TypeError) as error:
        raise ValueError("the stored view is damaged") from error


def add_seen(code: str | None, ordinals: Iterable[int]) -> str | None:
    """The code after also being shown these blocks of its base, or None if that takes `decode` and `learn`."""
    if code == "":
        return code
    ranges = [] if code is None else _load(code).get("seen")
    if ranges is None:
        return None
    return _encode_subset({*ordinals, *(at for start, stop in ranges for at in range(start, stop))})


def with_own_blocks(code: str, change: Callable[[Block], Block]) -> str:
    """The code with another block in the place of each that it holds itself, apart from its base."""
    stored = _load(code) if code else {}
    parts = [part if len(part) == 3 else _changed(part, change) for part in stored.get("blocks", ())]
    return code if parts == stored.get("blocks", []) else jsonlite.dumps({**stored, "blocks": parts})


def _changed(part: list[Any], change: Callable[[Block], Block]) -> list[Any]:
    [block] = _decode_parts([part], False, ()).blocks
    return _parts(View([change(block)], [part[-1]], False), ())[0]


def _load(code: str) -> dict[str, Any]:
    stored = jsonlite.loads(code)
    if not isinstance(stored, dict) or stored.get("v") != _VERSION:
        raise ValueError("the stored view is of an unknown version")
    return stored


def _encode_subset(ordinals: Iterable[int]) -> str:
    ranges: list[list[int]] = []
    for at in sorted(ordinals):
        if ranges and ranges[-1][1] == at:
            ranges[-1][1] += 1
        else:
            ranges.append([at, at + 1])
    return jsonlite.dumps({"v": _VERSION, "seen": ranges})


def _decode_subset(ranges: list[list[int]], base: Sequence[Block]) -> View:
    seen = [False] * len(base)
    for start, stop in ranges:
        seen[start:stop] = [True] * len(_slice(base, start, stop))
    return View(base, seen, bool(base) and all(seen))


def _parts(view: View, base: Sequence[Block]) -> list[list[Any]]:
    firsts = {base[at]: at for at in reversed(range(len(base)))}
    parts: list[list[Any]] = []
    following = 0
    for block, is_seen in zip(view.blocks, view.seen, strict=True):
        at = following if following < len(base) and base[following] == block else firsts.get(block)
        if at is None:
            spacing = [] if block.is_loose is None else [block.is_loose]
            parts.append([block.kind, block.level, list(block.path), block.content, *spacing, int(is_seen)])
            continue
        if parts and parts[-1][1:] == [at, is_seen]:
            parts[-1][1] += 1
        else:
            parts.append([at, at + 1, int(is_seen)])
        following = at + 1
    return parts


def _decode_parts(parts: list[list[Any]], whole: bool, base: Sequence[Block]) -> View:
    view = View([], [], whole)
    for *fields, is_seen in parts:
        if len(fields) == 2:
            blocks = _slice(base, *fields)
        else:
            kind, level, path, content, *spacing = fields
            blocks = [Block(kind, level, tuple(path), content, is_loose=spacing[0] if spacing else None)]
        view.blocks += blocks
        view.seen += [bool(is_seen)] * len(blocks)
    return view


def _slice(base: Sequence[Block], start: int, stop: int) -> Sequence[Block]:
    if not 0 <= start < stop <= len(base):
        raise ValueError("the stored view does not fit its version of the document")
    return base[start:stop]
