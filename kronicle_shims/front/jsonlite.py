"""`json.loads` and `json.dumps` without importing `json`, which brings `re` and doubles the cost of a check.

These drive the same C scanner and encoder that `json` does. Those are private, so where they do not work
as expected, `json` takes over.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Scan = Callable[[str, int], tuple[Any, int]]
    Encode = Callable[[object, bool, bool], str]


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
    return _encode(value, sort_keys, ascii_only)


class _Defaults:
    strict = True
    parse_int = int
    parse_float = parse_constant = float

    def __getattr__(self, hook: str) -> None:
        """Which hooks the scanner asks for depends on the version of Python."""


def _unsupported(value: object) -> object:
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _in_c() -> tuple[Scan, Encode]:
    import _json

    def encode(value: object, sort_keys: bool, ascii_only: bool) -> str:
        quote = _json.encode_basestring_ascii if ascii_only else _json.encode_basestring
        return "".join(
            _json.make_encoder(None, _unsupported, quote, None, ":", ",", sort_keys, False, True)(value, 0)
        )

    scan = _json.make_scanner(_Defaults())  # type: ignore[arg-type]
    sample = '{"a":[1,0.5,null]}'
    if encode(scan(sample, 0)[0], True, True) != sample:
        raise ImportError
    return scan, encode


def _in_json() -> tuple[Scan, Encode]:
    import json

    def encode(value: object, sort_keys: bool, ascii_only: bool) -> str:
        return json.dumps(value, sort_keys=sort_keys, ensure_ascii=ascii_only, separators=(",", ":"))

    return json.JSONDecoder().raw_decode, encode


try:
    _scan, _encode = _in_c()
except (ImportError, AttributeError, TypeError):
    _scan, _encode = _in_json()
