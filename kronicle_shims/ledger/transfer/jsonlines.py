"""Reading a JSON Lines file that came from anywhere, strictly and a line at a time."""

import codecs
import io
import json
import math
from collections.abc import Iterator
from typing import Any, NoReturn

from kronicle_shims.errors import Refused

MAX_LINE = 64 * 1024 * 1024
MAX_DEPTH = 64
EXACT_INTEGERS = 2**53
_LONGEST_NUMBER = 100
_TOO_DEEP = f"it is nested deeper than {MAX_DEPTH} levels"


class Invalid(ValueError):
    """Its message completes "cannot import line N: ..."."""


class Lines:
    """The file's objects. `number` is that of the line that was read last."""

    def __init__(self, file: io.BufferedReader, name: str) -> None:
        self.name = name
        self.number = 0
        is_utf16 = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        # A bad byte is kept until its line is parsed, so that the error names the right line.
        encoding, errors = ("utf-16", "replace") if is_utf16 else ("utf-8", "surrogateescape")
        self._text = io.TextIOWrapper(file, encoding, errors)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        while line := self._text.readline(MAX_LINE + 1):
            self.number += 1
            if len(line) > MAX_LINE:
                raise Invalid(f"it is longer than the limit of {MAX_LINE >> 20} MiB")
            if line := line.strip("\ufeff \t\n\x1a"):
                yield _parse(line)

    def refusal(self, cause: object, fix: str = "Export it again.", code: str = "invalid_export") -> Refused:
        where = f"{self.name}, line {self.number}" if self.number else self.name
        return Refused(f"cannot import {where}: {cause}. Nothing was imported. {fix}", code=code)


def _parse(line: str) -> dict[str, Any]:
    try:
        if not line.isascii():
            line.encode()
        value = _DECODER.decode(line)
    except UnicodeEncodeError:
        raise Invalid("it is not UTF-8 text") from None
    except json.JSONDecodeError as error:
        raise Invalid(f"it is not valid JSON, or is cut short (at column {error.colno})") from None
    except RecursionError:
        raise Invalid(_TOO_DEEP) from None
    if not isinstance(value, dict):
        raise Invalid("it is not a JSON object")
    if line.count("[") + line.count("{") > MAX_DEPTH:
        _check_depth(value)
    return value


def _check_depth(value: object) -> None:
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        children = (child for item in level for child in (item.values() if type(item) is dict else item))
        level = [child for child in children if type(child) in (dict, list)]
    if level:
        raise Invalid(_TOO_DEEP)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) != len(pairs):
        raise Invalid("an object has the same key twice")
    return value


def number(digits: str) -> int | float:
    """As in canonical JSON, which has only doubles: 1.0 is 1, and a long run of digits is not exact."""
    if len(digits) > _LONGEST_NUMBER or math.isinf(value := float(digits)):
        raise Invalid("a number is too large or too long")
    return int(value) if value.is_integer() and abs(value) < EXACT_INTEGERS else value


def _constant(name: str) -> NoReturn:
    raise Invalid(f"{name} is not JSON")


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=number, parse_float=number, parse_constant=_constant
)
