"""Reading the files that documents come from."""

from __future__ import annotations

import os
import stat

from kronicle_shims.errors import KronicleError
from kronicle_shims.files import BINARY

MAX_BYTES = 16 * 1024 * 1024
NOT_TEXT = "is binary, not text"


class Unreadable(KronicleError):
    """`problem` completes "the file ..."."""

    code = "invalid_source"

    def __init__(self, path: str, problem: str, fix: str, code: str | None = None) -> None:
        super().__init__(f"{path} {problem}. {fix}", code=code)
        self.problem = problem


def read_bytes(path: str) -> bytes:
    try:
        # Without O_NONBLOCK, opening a named pipe would wait for ever.
        descriptor = os.open(path, os.O_RDONLY | BINARY | getattr(os, "O_NONBLOCK", 0))
    except (FileNotFoundError, NotADirectoryError):
        raise Unreadable(path, "does not exist", "Check the path.") from None
    except (OSError, ValueError) as error:
        raise _cannot_read(path, error) from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, "is not a regular file", "Name a text file.")
        check_size(path, status.st_size)
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    except OSError as error:
        raise _cannot_read(path, error) from None
    finally:
        os.close(descriptor)


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        limit = f"is too large (the limit is {MAX_BYTES >> 20} MiB)"
        raise Unreadable(name, limit, "Split it into smaller files.", "document_too_large")


def check_name(path: str) -> None:
    try:
        (os.path.abspath(path) + os.path.realpath(path)).encode()
    except UnicodeEncodeError:
        raise Unreadable(path, "has a name that is not UTF-8", "Rename it.") from None


def _cannot_read(path: str, error: Exception) -> Unreadable:
    return Unreadable(path, f"cannot be read ({getattr(error, 'strerror', error)})", "Check its permissions.")
