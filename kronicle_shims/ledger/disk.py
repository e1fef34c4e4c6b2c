"""Reading the files that documents come from."""

import os

from kronicle_shims import files, inputs
from kronicle_shims.errors import KronicleError
from kronicle_shims.files import MAX_BYTES

NOT_TEXT = "is binary, not text"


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
