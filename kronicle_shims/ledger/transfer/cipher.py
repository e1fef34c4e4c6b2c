"""A stream in authenticated chunks: scrypt, then AES-256-GCM.

Each chunk's nonce is its number and whether it is the last, so none can be changed, moved, dropped or added.
"""

import io
import os
import unicodedata
from typing import Any, BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from kronicle_shims.errors import Refused

START = b"kronicle-backup "
HEADER = START + b"1\n"  # The version fixes the parameters, so a changed file cannot ask for more work.
CHUNK = 1024 * 1024
SALT = 16
TAG = 16


class Encrypting(io.RawIOBase):
    """The stream is valid only once `finish` has been called."""

    def __init__(self, file: BinaryIO, passphrase: str) -> None:
        salt = os.urandom(SALT)
        self._file, self._cipher = file, _cipher(passphrase, salt)
        self._held = bytearray()
        self._number = 0
        file.write(HEADER + salt)

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._held += data
        while len(self._held) >= CHUNK:
            self._seal()
        return len(data)

    def finish(self) -> None:
        """The last chunk is the one that is short, so it may be empty."""
        self._seal()

    def _seal(self) -> None:
        chunk = bytes(self._held[:CHUNK])
        del self._held[:CHUNK]
        self._file.write(self._cipher.encrypt(_nonce(self._number, len(chunk) < CHUNK), chunk, HEADER))
        self._number += 1


class Decrypting(io.RawIOBase):
    """Every byte that it gives is authentic. Only reading to the end shows that none is missing."""

    def __init__(self, file: BinaryIO, passphrase: str, name: str) -> None:
        header = file.read(len(HEADER))
        if header != HEADER:
            fix = (
                "Upgrade kronicle." if header.startswith(START) else "Name a file that `backup create` wrote."
            )
            raise Refused(f"{name} is not a backup that this kronicle can read. {fix}", code="invalid_backup")
        self._file, self._name, self._cipher = file, name, _cipher(passphrase, file.read(SALT))
        self._held = io.BytesIO()
        self._number = 0
        self._has_ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._held.readinto(buffer)) and not self._has_ended:
            self._open()
        return size

    def _open(self) -> None:
        sealed = self._file.read(CHUNK + TAG)
        self._has_ended = len(sealed) < CHUNK + TAG
        try:
            self._held = io.BytesIO(
                self._cipher.decrypt(_nonce(self._number, self._has_ended), sealed, HEADER)
            )
        except InvalidTag:
            cause = "the file was changed or cut short"
            cause = cause if self._number else f"the passphrase is wrong, or {cause}"
            fix = "Use another copy." if self._number else "Check the passphrase, or use another copy."
            raise Refused(f"cannot open {self._name}: {cause}. {fix}", code="invalid_backup") from None
        self._number += 1


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    # Keyboards differ in how they compose an accented letter.
    typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
    return AESGCM(Scrypt(salt, length=32, n=2**16, r=8, p=2).derive(typed))


def _nonce(number: int, is_last: bool) -> bytes:
    return number.to_bytes(11) + bytes([is_last])
