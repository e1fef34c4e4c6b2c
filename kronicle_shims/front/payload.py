"""Reads a hook's JSON. Hosts change their payloads, so a field of the wrong type counts as absent."""

from __future__ import annotations

import os

from kronicle_shims.front import jsonlite

# Where one host or another keeps the text in a tool's result.
_TEXT_FIELDS = (
    *("stdout", "output", "llmContent", "textResultForLlm", "text_result_for_llm"),
    *("file", "content", "text", "result"),
)


class Payload:
    __slots__ = ("_fields",)

    def __init__(self, value: object) -> None:
        self._fields: dict[str, object] = value if isinstance(value, dict) else {}

    def __contains__(self, key: str) -> bool:
        return key in self._fields

    def maybe_text(self, *keys: str) -> str | None:
        """The first of these fields that is a string, even an empty one."""
        return next((_clean(value) for key in keys if isinstance(value := self._fields.get(key), str)), None)

    def text(self, *keys: str) -> str:
        """The first of these fields that is a string with something in it."""
        return next((value for key in keys if (value := self.maybe_text(key))), "")

    def output(self, *keys: str) -> str | None:
        """The text of a tool's result, be that a string, an object or a list of parts. None if it has none."""
        return _first_text([self._fields.get(key) for key in keys])

    def has_only(self, *keys: str) -> bool:
        return all(key in keys for key in self._fields)

    def number(self, key: str) -> int | None:
        value = self._fields.get(key)
        return value if type(value) is int else None

    def flag(self, key: str) -> bool:
        return self._fields.get(key) is True

    def items(self, key: str) -> list[object]:
        value = self._fields.get(key)
        return value if isinstance(value, list) else []

    def texts(self, key: str) -> list[str]:
        return [_clean(item) for item in self.items(key) if isinstance(item, str)]

    def children(self, key: str) -> list[Payload]:
        return [Payload(item) for item in self.items(key)]

    def child(self, *keys: str) -> Payload:
        """An object. Cursor and Copilot send some of them as a string of JSON."""
        value = next((self._fields[key] for key in keys if key in self._fields), None)
        if isinstance(value, str) and value.startswith("{"):
            try:
                value = jsonlite.loads(value)
            except ValueError:
                pass
        return Payload(value)


def _first_text(values: list[object]) -> str | None:
    texts = [text for text in map(_text_in, values) if text is not None]
    return next(filter(None, texts), "") if texts else None


def _text_in(value: object) -> str | None:
    if isinstance(value, dict):
        return _first_text([value.get(key) for key in _TEXT_FIELDS])
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text_in, value)))
    return _clean(value) if isinstance(value, str) else None


def _clean(text: str) -> str:
    """No path or document can hold a NUL, or half of a surrogate pair."""
    return text.encode(errors="surrogatepass").decode(errors="replace").replace("\0", "\ufffd")


def read_payload(descriptor: int) -> Payload:
    """Returns as soon as the object is whole, since some hosts keep the pipe open. Raises ValueError."""
    data = bytearray()
    while chunk := os.read(descriptor, 1 << 20):
        data += chunk
        if chunk.rstrip().endswith(b"}"):
            try:
                return parse_payload(data.decode(errors="replace"))
            except ValueError:  # That brace was not the last.
                continue
    return parse_payload(data.decode(errors="replace"))


def parse_payload(text: str) -> Payload:
    """Raises ValueError for anything but one JSON object."""
    value = jsonlite.loads(text.lstrip("\ufeff \t\r\n"))
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return Payload(value)
