"""The batch-file dialect, for cmd.exe."""

import ntpath
import re
from collections.abc import Iterable

from kronicle_shims.errors import KronicleError
from kronicle_shims.shims import layout
from kronicle_shims.shims.fastpath import FastPath
from kronicle_shims.shims.spec import Shim
from kronicle_shims.shims.template import fill

# The script's marks, in characters that no keyboard types.
_QUOTE, _END = "\x01", "\x02"
_TOOL_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]*")
_QUOTABLE = re.compile(r"[ !#-~]*")


def render(shim: Shim) -> bytes:
    if not _TOOL_NAME.fullmatch(shim.tool):
        raise KronicleError(f"a .cmd shim cannot be named {shim.tool!r}. Leave it out of --commands.")
    values = {
        "TOOL": shim.tool,
        "QUOTE": _QUOTE,
        "END": _END,
        "MARKER": ntpath.normpath(ntpath.join(layout.markers(""), shim.tool)),
        "PYTHON": _path(shim.python, shim.shim_dir),
        "LAUNCHER": _path(shim.launcher, shim.shim_dir),
        "DATA_DIR": _path(shim.data_dir, shim.shim_dir),
        "SHIM_DIR": _path(shim.shim_dir, shim.shim_dir),
        "OUTCOME": unchecked_outcome(shim),
        "DECISION": "deny" if shim.deny_on_error else "allow",
    }
    script = fill("shim.cmd", values | _fast_path_values(shim.fast_path))
    return script.replace("\n", "\r\n").encode("ascii")


def unchecked_outcome(shim: Shim) -> str:
    if shim.deny_on_error:
        return f"did NOT run `{shim.tool}`, as it was NOT checked"
    return f"`{shim.tool}` runs, but was NOT checked"


def _fast_path_values(fast: FastPath) -> dict[str, str]:
    pairs = [*fast.pairs, *((word, _END) for word in fast.last)]
    return {
        "UNLESS_ENV": "\n".join(f"if defined {name} goto check" for name in fast.unless_env),
        "VERBS": _word_list(fast.verbs),
        "SKIP": _word_list(fast.skip),
        "SKIP_WITH_VALUE": _word_list(fast.skip_with_value),
        "SKIP_PREFIXES": "\n".join(
            f'if "%_kronicle_word:~0,{len(prefix)}%"=="{prefix}" goto word' for prefix in fast.skip_prefixes
        ),
        "PAIRS_AND_LAST": _word_list(map(" ".join, pairs)),
        "WITHOUT_VERB": "run" if fast.bare else "check",
    }


def _word_list(words: Iterable[str]) -> str:
    # FOR would take a word such as `-?` for a pattern of file names.
    return " ".join(f'"{word}"' for word in words if "?" not in word) or '""'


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
