"""The batch-file dialect, for cmd.exe."""

import ntpath
import re
from collections.abc import Iterable

from kronicle_shims.errors import KronicleError
from kronicle_shims.shims.spec import Shim
from kronicle_shims.shims.template import fill

_MAX_HOPS = 50
# Stands for a double quote while the script handles the arguments. No keyboard types it.
_QUOTE_MARK = "\x1f"
_TOOL_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]*")
_QUOTABLE = re.compile(r"[ !#-~]*")


def render(shim: Shim) -> bytes:
    if not _TOOL_NAME.fullmatch(shim.tool):
        raise KronicleError(f"a .cmd shim cannot be named {shim.tool!r}. Leave it out of --commands.")
    fast = shim.fast_path
    values = {
        "TOOL": shim.tool,
        "MARK": _QUOTE_MARK,
        "MAX_HOPS": str(_MAX_HOPS),
        "PYTHON": _path(shim.python, shim.shim_dir),
        "LAUNCHER": _path(shim.launcher, shim.shim_dir),
        "DECISIONS": _path(ntpath.join(shim.data_dir, "decisions"), shim.shim_dir),
        "ON_ERROR": "deny" if shim.deny_on_error else "allow",
        "VERDICT": f"did NOT run `{shim.tool}`" if shim.deny_on_error else f"running `{shim.tool}`",
        "UNLESS_ENV": _words(fast.unless_env),
        "SKIP": _words(fast.skip),
        "SKIP_WITH_VALUE": _words(fast.skip_with_value),
        "SKIP_PREFIXES": "\n".join(map(_prefix_test, fast.skip_prefixes)),
        "VERBS": _words(fast.verbs),
        "PAIRS": _words(" ".join(pair) for pair in fast.pairs),
        "LAST": _words(fast.last),
        "WITHOUT_VERB": "run" if fast.bare else "check",
    }
    return fill("shim.cmd", values).replace("\n", "\r\n").encode("ascii")


def _words(words: Iterable[str]) -> str:
    # FOR would take a word such as `-?` for a pattern of file names.
    return " ".join(f'"{word}"' for word in words if "?" not in word)


def _prefix_test(prefix: str) -> str:
    return f'if "%_kronicle_word:~0,{len(prefix)}%"=="{prefix}" goto next'


def _path(path: str, shim_dir: str) -> str:
    """cmd reads a script in whichever code page is current, so only ASCII is safe in one.

    An accent is nearly always in the user's folder, which a path from the script's own folder leaves out.
    """
    if _QUOTABLE.fullmatch(path):
        return ntpath.normpath(path).replace("%", "%%")
    if ntpath.splitdrive(path)[0].lower() == ntpath.splitdrive(shim_dir)[0].lower():
        relative = ntpath.relpath(path, shim_dir)
        if _QUOTABLE.fullmatch(relative):
            return "%~dp0" + relative.replace("%", "%%")
    raise KronicleError(
        f"a .cmd shim cannot hold the path {path!r}. Use one of plain ASCII without double quotes, "
        "or choose a --dir below the last folder that has other characters."
    )
