"""The hashes that the ledger uses."""

import hashlib

from blake3 import blake3


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def content_hash(text: str) -> str:
    return blake3(text.encode()).hexdigest()


def fingerprint(data: bytes, key: bytes) -> str:
    """Names a file's raw bytes. It is keyed, because they may hold a password that could be guessed."""
    return blake3(data, key=key).hexdigest(16)


def seal(values: tuple[object, ...]) -> str:
    """A checksum of one row. It finds accidents; anyone who can edit the row can also compute it."""
    return blake3("\x1f".join(map(str, values)).encode(errors="replace")).hexdigest(16)


def new_uuid() -> str:
    import uuid  # It brings `platform`, and most checks and hooks add nothing to the ledger.

    return str(uuid.uuid4())
