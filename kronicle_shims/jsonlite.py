"""`json.loads` and `json.dumps` without importing `json`, which brings `re` and doubles the cost of a check.

These drive the same C scanner and encoder that `json` does.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


_scan = _json.make_scanner(_Defaults())  # type: ignore[arg-type]


def loads(text: str) -> Any:
    """Raises ValueError for anything that is not one JSON value."""
    text = text.strip(" \t\r\n")
    try:
        value, end = _scan(text, 0)
    # The scanner reports a syntax error as SystemError when `json` is not loaded.
    except (StopIteration, SystemError, RecursionError):
        raise ValueError("not valid JSON") from None
    if end != len(text):
        raise ValueError("not valid JSON: there is text after the value")
    return value


def dumps(value: object, *, sort_keys: bool = False, ascii_only: bool = True) -> str:
    """Compact, on one line."""
    quote = _json.encode_basestring_ascii if ascii_only else _json.encode_basestring
    encode = _json.make_encoder(None, _unsupported, quote, None, ":", ",", sort_keys, False, True)
    return "".join(encode(value, 0))


def _unsupported(value: object) -> object:
    raise TypeError(f"{type(value).__name__} has no JSON form")
