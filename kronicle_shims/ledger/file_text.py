"""A file as it is now, in the form that the ledger may hold."""

import os

from kronicle_shims import files, inputs
from kronicle_shims.errors import KronicleError
from kronicle_shims.files import MAX_BYTES
from kronicle_shims.hashing import fingerprint
from kronicle_shims.secrets.masking import redact
from kronicle_shims.text.blocks import is_markdown
from kronicle_shims.text.decode import NotText, decode

NOT_TEXT = "is binary, not text"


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


class Unreadable(KronicleError):
    """`problem` completes "the file ..."."""

    code = "invalid_source"

    def __init__(self, path: str, problem: str, fix: str, code: str | None = None) -> None:
        super().__init__(f"{path} {problem}. {fix}", code=code)
        self.problem = problem


def read_bytes(path: str) -> bytes:
    try:
        return inputs.read(path)
    except (FileNotFoundError, NotADirectoryError):
        raise Unreadable(path, "does not exist", "Check the path.") from None
    except files.NotRegular:
        raise Unreadable(path, "is not a regular file", "Name a text file.") from None
    except files.TooLarge:
        raise _too_large(path) from None
    except OSError as error:
        raise Unreadable(path, f"cannot be read ({error.strerror})", "Check its permissions.") from None


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise _too_large(name)


def check_name(path: str) -> None:
    try:
        (os.path.abspath(path) + os.path.realpath(path)).encode()
    except UnicodeEncodeError:
        raise Unreadable(path, "has a name that is not UTF-8", "Rename it.") from None


def _too_large(name: str) -> Unreadable:
    limit = f"is too large (the limit is {MAX_BYTES >> 20} MiB)"
    return Unreadable(name, limit, "Split it into smaller files.", "document_too_large")
