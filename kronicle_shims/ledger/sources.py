"""A file as it is now, in the form that the ledger may hold."""

from __future__ import annotations

import os

from kronicle_shims.front.secrets.masking import redact
from kronicle_shims.hashing import fingerprint
from kronicle_shims.ledger.disk import NOT_TEXT, Unreadable, check_name, read_bytes
from kronicle_shims.text.blocks import is_markdown
from kronicle_shims.text.decode import NotText, decode


class Source:
    """`path` is as it was opened, and `real_path` has its links resolved. `text` has its secrets redacted."""

    def __init__(self, path: str, data: bytes, key: bytes) -> None:
        self.real_path = os.path.realpath(path)
        plain = os.path.abspath(path)
        self.path = plain if os.path.realpath(plain) == self.real_path else self.real_path
        self.is_markdown = is_markdown(os.path.basename(self.real_path))
        self.fingerprint = fingerprint(data, key)
        self.text = redact(as_text(path, data), key)
        check_name(path)


def load(path: str, key: bytes) -> Source:
    """Raises Unreadable."""
    return Source(path, read_bytes(path), key)


def as_text(name: str, data: bytes) -> str:
    try:
        return decode(data)
    except NotText:
        raise Unreadable(name, NOT_TEXT, "Name a text file.") from None
