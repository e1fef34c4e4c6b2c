"""Reading a file without waiting on it, and writing one so that a reader never sees a part."""

import os
import stat
import sys

BINARY = getattr(os, "O_BINARY", 0)
# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READING = os.O_RDONLY | BINARY | getattr(os, "O_NONBLOCK", 0)
MAX_BYTES = 16 * 1024 * 1024


class NotRegular(OSError):
    pass


class TooLarge(OSError):
    pass


def read(path: str) -> bytes:
    """Raises OSError."""
    try:
        descriptor = os.open(path, _READING)
    except ValueError as error:  # No file can have this name.
        raise OSError(0, str(error)) from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise NotRegular(-1, "Not a regular file", path)
        if status.st_size > MAX_BYTES:
            raise TooLarge(-2, "File too large", path)
        parts = [os.read(descriptor, status.st_size + 1)]
        if len(parts[0]) == status.st_size:
            return parts[0]
        while part := os.read(descriptor, 1 << 16):  # It grew, or the system gave it in parts.
            parts.append(part)
        return b"".join(parts)
    finally:
        os.close(descriptor)


def write_atomic(path: str, data: bytes, mode: int = 0o600, *, sync: bool = True) -> None:
    """Writes beside `path`, then renames. A symbolic link at `path` is replaced, not followed."""
    temporary = beside(path)
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, mode), "wb") as file:
            file.write(data)
            file.flush()
            if sync:
                os.fsync(file.fileno())
        os.chmod(temporary, mode)
        hand_to_folder_owner(temporary)
        os.replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def make_folder(path: str) -> None:
    """A private one inside a store's folder, which is never made again once it is gone."""
    try:
        os.mkdir(path, 0o700)
        hand_to_folder_owner(path)
    except FileExistsError:
        pass


def make_folders(path: str, mode: int = 0o777) -> None:
    """As `os.makedirs`, but under sudo each new folder is left to the owner of the one above it."""
    if os.path.isdir(path):
        return
    parent = os.path.dirname(os.path.abspath(path))
    if not os.path.exists(parent) and parent != os.path.abspath(path):
        make_folders(parent)
    os.makedirs(path, mode, exist_ok=True)
    hand_to_folder_owner(os.path.abspath(path))


def beside(path: str) -> str:
    """An unused, hidden name in the folder of `path`."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.{os.urandom(6).hex()}.tmp")


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def hand_to_folder_owner(path: str) -> None:
    """Under sudo, a new private file would otherwise lock its user out."""
    if sys.platform != "win32" and os.geteuid() == 0:
        owner = os.stat(os.path.dirname(path) or ".")
        if owner.st_uid != 0:
            try:
                os.lchown(path, owner.st_uid, owner.st_gid)
            except OSError:  # A sandbox can show uid 0 without giving its rights.
                pass


def real(path: str) -> str:
    """As `os.path.realpath`, and several times quicker for the usual path: a plain one, with no link in it."""
    if (
        os.name == "nt"
        or not path.startswith("/")
        or "//" in path
        or "\0" in path
        or os.path.normpath(path) != path
    ):
        return os.path.realpath(path)
    head = path
    while head and not os.path.islink(head):
        head = head.rpartition("/")[0]
    return os.path.realpath(path) if head else path


def native(path: str) -> str:
    """On Windows, Git Bash writes `C:/Users` as `/c/Users`, and Cursor as `/c:/Users`."""
    if os.name != "nt" or not path.startswith("/"):
        return path
    drive, _, rest = path.removeprefix("/cygdrive")[1:].partition("/")
    is_drive = drive[:1].isalpha() and drive[1:].lower() in ("", ":", "%3a")
    return f"{drive[0].upper()}:/{rest}" if is_drive else path
