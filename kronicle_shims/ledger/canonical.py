"""Canonical JSON (RFC 8785), the form in which everything is hashed and signed."""

from typing import Any

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import jsonlite

_LARGEST_EXACT = 2**53 - 1


def canonical(value: Any) -> str:
    try:
        if _is_plain(value):
            # Encoding it refuses a lone surrogate, as the standard does.
            return jsonlite.dumps(value, sort_keys=True, ascii_only=False).encode().decode()
        import rfc8785  # Importing it would add a quarter to the cost of a refusal, and our own events are plain.

        return rfc8785.dumps(value).decode()
    except (ValueError, RecursionError) as error:
        raise KronicleError(f"this cannot be written as JSON: {error}. Use valid Unicode text.") from None


def _is_plain(value: Any) -> bool:
    """Sorted, compact JSON differs from the standard only in its numbers, and in the order of non-ASCII keys."""
    kind = type(value)
    if kind is dict:
        return all(type(key) is str and key.isascii() for key in value) and all(
            map(_is_plain, value.values())
        )
    if kind is list:
        return all(map(_is_plain, value))
    return kind is str or kind is bool or value is None or (kind is int and abs(value) <= _LARGEST_EXACT)
