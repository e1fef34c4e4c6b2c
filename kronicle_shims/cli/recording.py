"""A read is recorded only once its text has gone somewhere."""

import os
import stat
import sys

from kronicle_shims.errors import KronicleError


class Recording:
    """Records only text that went somewhere, and says plainly when it could not."""

    def __enter__(self) -> None:
        if _is_null_device(sys.stdout.fileno()):
            raise KronicleError(
                "this read was not recorded: its output went to the null device. Run it where you can see it."
            )
        sys.stdout.flush()

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, KronicleError):
            error.args = (f"cannot record this read: {error}",)


def _is_null_device(descriptor: int) -> bool:
    status = os.fstat(descriptor)
    if not stat.S_ISCHR(status.st_mode):
        return False
    if sys.platform == "win32":  # NUL is the character device that has no window.
        try:
            os.get_terminal_size(descriptor)
        except (OSError, ValueError):
            return True
        return False
    return not os.isatty(descriptor)
