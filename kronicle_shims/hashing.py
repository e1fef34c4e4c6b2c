"""The hashes that the ledger uses."""

from __future__ import annotations

import os
import sys

from blake3 import blake3

# hashlib loads OpenSSL, which costs a check more than all of its hashing. Python's own code is enough there.
try:
    _small_sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    _small_sha256 = __import__("hashlib").sha256
_WORTH_OPENSSL = 500_000


def sha256(data: bytes) -> str:
    if len(data) > _WORTH_OPENSSL or "_hashlib" in sys.modules:
        import hashlib

        return hashlib.sha256(data).hexdigest()
    return str(_small_sha256(data).hexdigest())


def content_hash(text: str) -> str:
    return blake3(text.encode()).hexdigest()


def fingerprint(data: bytes, key: bytes) -> str:
    """Names a file's raw bytes. It is keyed, because they may hold a password that could be guessed."""
    return blake3(data, key=key).hexdigest(16)


def seal(values: tuple[object, ...]) -> str:
    """A checksum of one row. It finds accidents; anyone who can edit the row can also compute it."""
    return blake3("\x1f".join(map(str, values)).encode(errors="replace")).hexdigest(16)


def new_uuid() -> str:
    digits = os.urandom(16).hex()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"
